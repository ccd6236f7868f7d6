"""Commands that LaTeX or MathJax has and math-core lacks, as macros over those that it has."""

_OPERATORS = ("arccot", "arcsec", "arccsc", "sech", "csch")
_DOTS = {"dotsc": "ldots", "dotso": "ldots", "hdots": "ldots", "mathellipsis": "ldots"}
_DOTS |= {"dotsb": "cdots", "dotsm": "cdots", "dotsi": "cdots"}
# These steer only where TeX breaks and stretches lines and pages.
_HINTS = ("allowbreak", "nobreak", "displaybreak", "hfil", "hfill", "protect", "qedhere")

SYNONYMS = {
    **{name: rf"\operatorname{{{name}}}" for name in _OPERATORS},
    **{name: "\\" + dots for name, dots in _DOTS.items()},
    **dict.fromkeys(_HINTS, ""),
    **dict.fromkeys(("mbox", "hbox", "textnormal", "textup", "textmd"), r"\text"),
    **dict.fromkeys(("mathbbm", "mathds"), r"\mathbb"),
    **dict.fromkeys(("pmb", "bm", "mathbfit"), r"\boldsymbol"),
    **dict.fromkeys(("nicefrac", "sfrac"), "{{}^{#1}/_{#2}}"),
    "textsl": r"\textit",
    "scr": r"\cal",
    "mit": r"\it",
    "sp": "^",
    "sb": "_",
    "intop": r"\int\limits",
    "centernot": r"\not",
    "varlimsup": r"\operatorname*{\overline{lim}}",
    "varliminf": r"\operatorname*{\underline{lim}}",
    "cancelto": r"{\cancel{#2}^{\nearrow #1}}",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
    "euro": r"\text{€}",
    "qed": r"\quad\square",
    "strut": r"\mathstrut",
    "substack": r"{\begin{subarray}{c}#1\end{subarray}}",
    "matrix": r"\begin{matrix}#1\end{matrix}",
    "pmatrix": r"\begin{pmatrix}#1\end{pmatrix}",
    "eqalign": r"\begin{aligned}#1\end{aligned}",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    # These keep their content, and the room that it takes.
    **dict.fromkeys(("mathclap", "vcenter"), "{#1}"),
}
