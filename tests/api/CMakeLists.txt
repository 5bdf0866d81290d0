gpucl_add_criterion_test(api LONG
    fusion/*_as_gpu fusion/memory_* faults/*_in_fused_runs kernels/*_as_gpu maps/*_as_gpu stepping/*_as_gpu launches/tuning_*_as_gpu launches/tuning_is_remembered_*
    scatters/of_every_size_on_pocl* pipelines/*_as_gpu pipelines/programs_on_pocl
    stepping/a_million_steps_*_on_pocl)

foreach(function malloc calloc realloc aligned_alloc strdup strndup free pthread_create dlopen)
    target_link_options(test_api PRIVATE LINKER:--wrap=${function})
endforeach()

# Folders of .icd files, for OCL_ICD_VENDORS.
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors)
find_file(GPUCL_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
find_library(GPUCL_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
file(MAKE_DIRECTORY ${vendors}/none)
target_compile_definitions(test_api PRIVATE VENDORS="${vendors}")
if(GPUCL_POCL_ICD)
    configure_file(${GPUCL_POCL_ICD} ${vendors}/pocl/pocl.icd COPYONLY)
    configure_file(${GPUCL_POCL_ICD} ${vendors}/twice/a.icd COPYONLY)
    configure_file(${GPUCL_POCL_ICD} ${vendors}/twice/b.icd COPYONLY)
    configure_file(${GPUCL_POCL_ICD} ${vendors}/both/pocl.icd COPYONLY)
endif()
if(GPUCL_OCLGRIND_ICD)
    file(WRITE ${vendors}/both/oclgrind.icd "${GPUCL_OCLGRIND_ICD}\n")
    target_compile_definitions(test_api PRIVATE HAS_OCLGRIND)
else()
    gpucl_skip("the tests of a GPU beside a CPU" "Oclgrind")
endif()

find_program(GPUCL_LOCALEDEF localedef)
find_file(GPUCL_GERMAN_LOCALE de_DE PATHS /usr/share/i18n/locales)
if(GPUCL_LOCALEDEF AND GPUCL_GERMAN_LOCALE)
    set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
    file(MAKE_DIRECTORY ${locales})
    add_custom_command(
        OUTPUT ${locales}/de_DE/LC_NUMERIC
        COMMAND ${GPUCL_LOCALEDEF} -i de_DE -f ISO-8859-1 ${locales}/de_DE
        VERBATIM)
    target_sources(test_api PRIVATE ${locales}/de_DE/LC_NUMERIC)
    target_compile_definitions(test_api PRIVATE LOCALES="${locales}")
else()
    gpucl_skip("the test of a decimal comma" "localedef and the sources of locales")
endif()

gpucl_add_test(header ${CMAKE_CURRENT_SOURCE_DIR}/header/check ${CMAKE_C_COMPILER})
find_program(GPUCL_CXX NAMES g++ clang++)
if(GPUCL_CXX)
    gpucl_add_test(header.cplusplus ${CMAKE_CURRENT_SOURCE_DIR}/header/check ${GPUCL_CXX} -x c++ -std=c++11)
else()
    gpucl_skip("the test of the header in C++" "a C++ compiler")
endif()
