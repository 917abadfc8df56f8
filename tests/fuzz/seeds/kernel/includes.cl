#pragma once
#include "k.cl" /* a
#include "b.h" */
#if 0
#else // \
#endif
kernel void k(global char *a) { a[0] = '\''; }
