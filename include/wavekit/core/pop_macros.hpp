// Restores what push_macros.hpp set aside.

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("Above")
#pragma pop_macro("Below")
#pragma pop_macro("TileShape")
#pragma pop_macro("I")
#pragma pop_macro("ADD")
#pragma pop_macro("columns")
#pragma pop_macro("device_type")
#pragma pop_macro("lines")
#pragma pop_macro("slots")
