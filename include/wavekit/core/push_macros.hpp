// Sets aside other headers' macros that have the same names as things in this library. Each header
// that users include begins with this one and ends with pop_macros.hpp, so neither has `#pragma
// once`.

// <windows.h>, and many C libraries
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max

// <X11/Xlib.h>
#pragma push_macro("Above")
#undef Above
#pragma push_macro("Below")
#undef Below
#pragma push_macro("TileShape")
#undef TileShape

// <complex.h>
#pragma push_macro("I")
#undef I

// <arpa/nameser.h>
#pragma push_macro("ADD")
#undef ADD

// <term.h>
#pragma push_macro("columns")
#undef columns
#pragma push_macro("device_type")
#undef device_type
#pragma push_macro("lines")
#undef lines

// Qt
#pragma push_macro("slots")
#undef slots
