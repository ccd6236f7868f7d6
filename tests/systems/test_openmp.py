def test_a_mac_without_openmp_is_told_what_to_install(project):
    loader = "dlopen(libxgboost.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib\n  Ref"
    project.write({"boosting.py": f"raise ValueError('Error message(s): %s' % [{loader!r}])"})
    said = project.lesson("{{ n }}", "import boosting\n@experiment\ndef n():\n    return 1").fail()
    assert "brew install libomp" in said
    assert "Mend the code" not in said
