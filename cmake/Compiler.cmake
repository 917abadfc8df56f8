# Language level, warnings and sanitizers, for every target.
option(GPUKG_WERROR "Treat warnings as errors" OFF)
option(GPUKG_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(GPUKG_THREAD_SANITIZE "Build with ThreadSanitizer" OFF)
option(GPUKG_FUZZ "Build for libFuzzer, with clang and GPUKG_SANITIZE" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE GKG_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla
                    -Wno-missing-field-initializers)
# Each library that a program does not load saves it start-up time.
add_link_options(LINKER:--as-needed)
if(GPUKG_WERROR)
  add_compile_options(-Werror)
endif()
if(GPUKG_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "GPUKG_FUZZ needs clang: add -DCMAKE_C_COMPILER=clang")
  endif()
  set(GPUKG_SANITIZE ON)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
endif()
if(GPUKG_SANITIZE)
  add_compile_definitions(GKG_SANITIZED)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(GPUKG_THREAD_SANITIZE)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

# A saved graph is tied to the build that wrote it through this id.
add_link_options(-Wl,--build-id)
