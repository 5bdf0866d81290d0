# Makes a shared and a static library from the same objects. Both export only gpucl_ symbols.

if(APPLE)
    set(GPUCL_OWN_FOLDER @loader_path)
else()
    set(GPUCL_OWN_FOLDER $ORIGIN)
endif()

# Visibility means nothing in an archive, so the objects become one, NAME.o, whose internal names are local.
function(gpucl_merge_objects name objects)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
    string(REGEX MATCH "-fuse-ld=[^ ]+" linker "${CMAKE_SHARED_LINKER_FLAGS}")
    if(APPLE)
        # Apple's linker makes hidden names local by itself.
        foreach(architecture ${CMAKE_OSX_ARCHITECTURES})
            list(APPEND flags -arch ${architecture})
        endforeach()
    else()
        if(WIN32)
            list(APPEND flags -T ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/merge-windows.ld)
        else()
            # A program's linker would discard a group that it had seen before, with the local names in it.
            set(elf_options --localize-hidden --remove-section=.group)
        endif()
        set(localise COMMAND ${CMAKE_OBJCOPY} ${elf_options} --wildcard --keep-global-symbol=gpucl_* ${name}.o)
    endif()
    # The list of objects is too long for a command line on Windows.
    file(GENERATE OUTPUT ${name}-$<CONFIG>.objects CONTENT "\"$<JOIN:$<TARGET_OBJECTS:${objects}>,\"\n\">\"\n")
    add_custom_command(
        OUTPUT ${name}.o
        COMMAND ${CMAKE_C_COMPILER} ${flags} ${linker} -r -nostdlib -o ${name}.o @${name}-$<CONFIG>.objects
        ${localise}
        DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${CMAKE_CURRENT_BINARY_DIR}/${name}-$<CONFIG>.objects
        VERBATIM)
endfunction()

# The libraries are NAME_shared and NAME_static.
function(gpucl_add_libraries name objects)
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

    add_library(${name}_shared SHARED $<TARGET_OBJECTS:${objects}>)
    if(NOT APPLE)
        target_link_options(${name}_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    endif()
    set_target_properties(${name}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

    gpucl_merge_objects(${name} ${objects})
    add_library(${name}_static STATIC ${name}.o)

    foreach(library ${name}_shared ${name}_static)
        set_target_properties(${library} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
        target_include_directories(${library} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endforeach()
endfunction()
