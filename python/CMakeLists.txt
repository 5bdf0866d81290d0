# Links the package and this build's library into build/python, so that it imports without being installed.

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpucl)
file(GLOB modules CONFIGURE_DEPENDS gpucl/*.py gpucl/py.typed)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
foreach(file ${modules} ${PROJECT_BINARY_DIR}/lib/libgpucl.so)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
