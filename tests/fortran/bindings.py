"""Fails if a public C function, callback or constant has no Fortran binding, or one that disagrees with it.

Usage: bindings.py FOLDER, which holds the headers and the modules.
"""
import re
import sys
from pathlib import Path

# How the Fortran declares a C type. Enums and handles are found in the headers.
KINDS = {
    "int": "integer(c_int)", "MPI_Comm": "integer(c_int)", "size_t": "integer(c_size_t)",
    "int64_t": "integer(c_int64_t)", "uint64_t": "integer(c_int64_t)", "uint32_t": "integer(c_int32_t)",
    "bool": "logical(c_bool)", "double": "real(c_double)", "char": "character(kind=c_char)",
    "cl_mem": "type(c_ptr)", "cl_command_queue": "type(c_ptr)",
    "gpucl_value": "type(gpucl_value)", "gpucl_box": "type(gpucl_box)",
}
ADDRESS = "type(c_ptr)"
# Fortran ignores case, so this macro would clash with gpucl_version().
UNBOUND = {"GPUCL_VERSION"}

# A parameter's name, its Fortran type, and whether it is passed by value.
Parameter = tuple[str, str, bool]
Signature = tuple[str, list[Parameter]]


def c_parameter(text: str, kinds: dict[str, str], of_callback: bool) -> Parameter:
    if function := re.search(r"\(\*(\w+)\)", text):
        return function[1], "type(c_funptr)", True
    base, *_, name = re.findall(r"\b(?!const\b)\w+", text.split("[")[0])
    depth = text.count("*") + text.count("[")
    if base.endswith("_callback"):
        return name, "type(c_funptr)", True
    if f"{base} *" in kinds and depth <= 2:
        return name, kinds[f"{base} *"], depth == 1
    if depth >= 2:
        return name, ADDRESS, False
    if depth == 1 and (base == "void" or (of_callback and base == "char")):
        return name, ADDRESS, True
    return name, kinds.get(base, base), depth == 0


def c_signatures(text: str) -> dict[str, Signature]:
    kinds = KINDS | {name: "integer(c_int)" for name in re.findall(r"typedef enum (\w+)", text)}
    kinds |= {f"{name} *": f"type({name})" for name in re.findall(r"typedef struct (\w+) \1;", text)}
    found = {}
    for start, result, name, listed in re.findall(r"^(GPUCL_API|typedef)\s([^(;{]*?)(\w+)\((.*?)\);",
                                                  text, re.M | re.S):
        texts = [] if listed == "void" else listed.split(",")
        parameters = [c_parameter(one, kinds, start == "typedef") for one in texts]
        result = result.removeprefix("const ").strip()
        found[name] = kinds.get(result, ADDRESS if "*" in result else result), parameters
    return found


def fortran_signatures(text: str) -> dict[str, Signature]:
    found = {}
    procedure = r"^ *(?:(\S+) function|subroutine) (\w+)\(([^)]*)\) bind\(c[^\n]*\n(.*?)^ *end "
    for result, name, listed, body in re.findall(procedure, text, re.M | re.S):
        declared = {}
        for attributes, names in re.findall(r"^ *(.*) :: (.*)", body, re.M):
            kind, *others = attributes.split(", ")
            for one in re.sub(r"\(.*?\)", "", names).split(", "):
                declared[one] = one, kind, "value" in others
        found[name] = result or "void", [declared[one] for one in re.findall(r"\w+", listed)]
    return found


def constants(text: str) -> dict[str, str]:
    return dict(re.findall(r'\b(GPUCL_[A-Z0-9_]+) (?:= )?(-?\d+|"[^"]*")', text))


def problems(c: str, fortran: str) -> list[str]:
    c = re.sub(r"/\*.*?\*/", "", c, flags=re.S)
    fortran = re.sub(r"&\n *", "", re.sub(r"!.*", "", fortran))
    wanted: dict[str, object] = {**c_signatures(c), **constants(c)}
    bound: dict[str, object] = {**fortran_signatures(fortran), **constants(fortran)}
    return [f"{name} is {wanted[name]} in C, but {bound[name]} in Fortran" if name in bound
            else f"{name} has no Fortran binding"
            for name in sorted(wanted.keys() - UNBOUND) if bound.get(name) != wanted[name]]


def main() -> int:
    folder = Path(sys.argv[1])
    c, fortran = ("".join(map(Path.read_text, folder.glob(files))) for files in ("*.h", "*.f90"))
    found = problems(c, fortran)

    # The check itself must see every declaration, and notice each kind of fault.
    assert len(c_signatures(c)) == len(re.findall(r"^GPUCL_API\b|^typedef .*_callback\(", c, re.M))
    for change in ("GPUCL_API int gpucl_new(void);", "GPUCL_API int gpucl_device_at(int index);",
                   "GPUCL_API gpucl_value gpucl_whole(int number);", "enum { GPUCL_NEW = 1, GPUCL_OK = 1 };"):
        assert len(problems(f"{c}\n{change}", fortran)) > len(found), change

    print("\n".join(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
