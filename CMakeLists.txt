cmake_minimum_required(VERSION 3.25)
project(
  latchtrace
  VERSION 0.2.0
  DESCRIPTION "Records, replays and diffs Commodore 64 and Amiga 500 runs"
  LANGUAGES C CXX)

option(LATCHTRACE_TESTS "Build the tests and benchmarks" OFF)
option(LATCHTRACE_FUZZ "Build for libFuzzer, with ASan and UBSan; needs Clang" OFF)
option(LATCHTRACE_WERROR "Treat warnings as errors" OFF)
option(LATCHTRACE_UNITY "Compile each folder as one unit: quicker from scratch, slower after an edit" ON)
option(LATCHTRACE_PCH "Precompile the libraries' headers, for a build without unity" OFF)
set(LATCHTRACE_SANITIZERS "" CACHE STRING "What to give to -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LATCHTRACE_WERROR})
# A switch that leaves out a machine or a CPU must never compile.
# GCC 12 reports std::string concatenation under -Wrestrict (GCC bug 105329).
add_compile_options(-Wall -Wextra -Werror=switch -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-restrict>")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mprfchw) # a prefetch for writing; older processors pass over it
endif()
if(LATCHTRACE_FUZZ)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                      -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(LATCHTRACE_SANITIZERS)
  # -Og compiles as quickly as -O0, and -g1 is enough for a stack trace.
  # UBSan's checks on every use of a pointer double the code, and a pointer that leads nowhere is
  # ASan's to find.
  foreach(flags CMAKE_C_FLAGS CMAKE_CXX_FLAGS)
    string(APPEND ${flags} " -Og -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=${LATCHTRACE_SANITIZERS}"
                           " -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr"
                           " -fno-sanitize-recover=all")
  endforeach()
endif()

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/layer.cmake)
include(cmake/quick_builds.cmake)

find_package(CapnProto REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Each links, and so includes, only those before it.
foreach(folder base machines schemas isa models symbols importer recorder analysis replayer diff lint
               workflows capi cli)
  add_subdirectory(${folder})
endforeach()

include(cmake/packaging.cmake)

if(LATCHTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(LATCHTRACE_UNITY)
  unite_folders()
elseif(LATCHTRACE_PCH)
  precompile_library_headers()
endif()
