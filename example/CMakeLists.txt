# Each file is a program that checks its own results, so each is also a test.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  wavekit_add_program(example_${stem} ${source})
  add_test(NAME example_${stem} COMMAND example_${stem})
endforeach()
