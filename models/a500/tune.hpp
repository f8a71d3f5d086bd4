#pragma once

// A delay that is still being measured.
#define TUNE(name, slots) (slots)
