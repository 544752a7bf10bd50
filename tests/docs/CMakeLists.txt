ferry_add_test(test_architecture.c)

if(NOT FERRY_TEST_TOOLCHAIN)
    return()
endif()
ferry_add_run(docs_pages toolchain "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/pages.py")
ferry_add_run(docs_checks toolchain "${Python3_EXECUTABLE}" -B
              "${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py")
ferry_add_run(docs_chart toolchain "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/scripts/chart" --check)
ferry_add_run(docs_examples_unchanged toolchain "${CMAKE_COMMAND}" -E chdir "${PROJECT_SOURCE_DIR}"
              sha256sum --check --quiet tests/docs/released.sha256)
