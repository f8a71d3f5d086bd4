# The core on a plain bus, compiled once for the tests and the runner of the vectors.
add_library(m68000_rig STATIC rig/rig.cpp)
target_compile_options(m68000_rig PRIVATE -O0)
target_link_libraries(m68000_rig PUBLIC latchtrace_m68000)

add_executable(m68000_vectors rig/run_vectors.cpp)
target_compile_options(m68000_vectors PRIVATE -O1)
target_link_libraries(m68000_vectors PRIVATE m68000_rig)

add_test_suite(m68000 m68000_rig)
