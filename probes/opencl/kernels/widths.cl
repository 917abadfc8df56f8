// Goes before the kernels that exist once for each vector width.

#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)

#define VECTOR_1(type) type
#define VECTOR_2(type) JOIN(type, 2)
#define VECTOR_4(type) JOIN(type, 4)
#define VECTOR_8(type) JOIN(type, 8)
#define VECTOR_16(type) JOIN(type, 16)

// The sum of a vector's lanes.
#define SUM_1(v) (v)
#define SUM_2(v) ((v).s0 + (v).s1)
#define SUM_4(v) SUM_2((v).lo + (v).hi)
#define SUM_8(v) SUM_4((v).lo + (v).hi)
#define SUM_16(v) SUM_8((v).lo + (v).hi)

#define EACH_WIDTH(define) define(1) define(2) define(4) define(8) define(16)
