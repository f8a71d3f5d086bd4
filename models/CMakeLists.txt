foreach(folder mos6510 m68000 cia c64 a500)
  add_subdirectory(${folder})
endforeach()
