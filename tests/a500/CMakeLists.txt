add_test_suite(a500 latchtrace_a500)

add_executable(a500_run_rom scenes/run_rom.cpp)
target_compile_options(a500_run_rom PRIVATE -O0)
target_link_libraries(a500_run_rom PRIVATE latchtrace_a500)

set(scenes ${CMAKE_CURRENT_SOURCE_DIR}/scenes)
set(compare python3 -B ${scenes}/compare.py --model $<TARGET_FILE:a500_run_rom>)
add_test(NAME A500Scenes.PalEqualsVamiga COMMAND ${compare} --count 200 --answers
                                                 ${scenes}/vamiga-pal.txt)
add_test(NAME A500Scenes.NtscEqualsVamiga COMMAND ${compare} --ntsc --first 5000 --count 50
                                                  --answers ${scenes}/vamiga-ntsc.txt)
