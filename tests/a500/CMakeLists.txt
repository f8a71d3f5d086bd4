add_executable(a500_run_rom scenes/run_rom.cpp)
target_link_libraries(a500_run_rom PRIVATE latchtrace_a500)
