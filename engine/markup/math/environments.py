"""The environments that a formula may use."""

_NUMBERED = ("equation", "align", "gather", "multline", "eqnarray", "alignat", "flalign")
_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix")
ENVIRONMENTS = (
    *(name + star for name in _NUMBERED + _MATRICES for star in ("", "*")),
    *("aligned", "alignedat", "gathered", "split", "array", "smallmatrix", "displaymath"),
    *("cases", "dcases", "rcases"),
)
