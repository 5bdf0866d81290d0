add_executable(test_schedules main.c)
target_link_libraries(test_schedules PRIVATE gpucl_internal)
target_include_directories(test_schedules PRIVATE ..)
set_target_properties(test_schedules PROPERTIES
    OUTPUT_NAME schedules RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(test_choices choices.c)
target_link_libraries(test_choices PRIVATE gpucl_internal)
target_include_directories(test_choices PRIVATE ..)
gpucl_add_test(schedules_chosen test_choices)

foreach(target amd-cdna amd-rdna intel-pvc intel-arc apple unknown-gpu)
    gpucl_add_test(schedules_${target}.long test_schedules ${target} brief)
endforeach()

find_program(GPUCL_OCLGRIND oclgrind)
foreach(role cpu gpu)
    gpucl_add_test(schedules_${role} test_schedules ${role} brief)
    gpucl_add_test(schedules_${role}.long test_schedules ${role})
    if(NOT GPUCL_OCLGRIND)
        gpucl_skip("the ${role} schedules' race tests" Oclgrind)
    elseif(NOT GPUCL_SANITIZE) # Oclgrind is preloaded, which a sanitizer's runtime must be too.
        set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind $<TARGET_FILE:test_schedules> ${role})
        gpucl_add_test(schedules_${role}_races ${under_oclgrind} brief)
        gpucl_add_test(schedules_${role}_races.long ${under_oclgrind})
    endif()
endforeach()
