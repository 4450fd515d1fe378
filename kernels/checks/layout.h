// The layout of what checked kernels and the host exchange. Both compile this one file.
#ifndef CLDIAG_LAYOUT_H
#define CLDIAG_LAYOUT_H

#ifdef __cplusplus
#include <cstdint>
using cld_u32 = std::uint32_t;
using cld_u64 = std::uint64_t;
#else
typedef uint cld_u32;
typedef ulong cld_u64;
#endif

// In shadow memory, an image is an array of pixels that have this size.
#define CLD_PIXEL_BYTES 8

// The size of memory that the layer knows nothing about.
#define CLD_UNKNOWN_SIZE (~(cld_u64)0)
// In place of an object's number.
#define CLD_UNKNOWN_OBJECT 0xFFFFFFFFu
#define CLD_NULL_OBJECT 0xFFFFFFFEu
#define CLD_BLOCK_OBJECT 0xFFFFFFFDu  // A block of shared memory that is no argument.

// The value of cld_hit.fault.
#define CLD_OUT_OF_BOUNDS 1
#define CLD_MISALIGNED 2     // `detail` is the alignment that the type needs.
#define CLD_OUT_OF_MEMBER 3  // `offset` and `size` are those of an array inside a struct.
#define CLD_OUT_OF_IMAGE 4   // `offset` and `size` hold x and y in 32 bits each, and `detail` holds z and the depth.
#define CLD_DATA_RACE 5      // `detail` is the size of the group.
// `detail` work-items are missing of `size`, and the last of them is `offset` after `other_item`.
#define CLD_DIVERGENCE 6
#define CLD_UNDEFINED 7        // `detail` has the CLD_READ bits.
#define CLD_FORBIDDEN 8        // `detail` is CLD_NO_READS or CLD_NO_WRITES.
#define CLD_NO_RESULT 9        // A function whose result is used has ended without a return statement.
#define CLD_WRONG_CHANNELS 10  // `detail` has the CLD_CHANNELS value of the function, and `size` that of the image.
#define CLD_UNSET_USED 11      // A value that may come from a deferred read is stored to a buffer, or used.
// `offset` and `size` are the operands. Of a conversion they are the bits of the real number, and its bytes.
#define CLD_BAD_INTEGER 12
// `offset`, `size` and `bytes` are the bits of the operands at `site`, and the value was stored at `other_site`.
#define CLD_NOT_FINITE 13
#define CLD_LOCAL_NOT_FINITE 14  // Such a value, which may come from local memory, is stored to a buffer.
#define CLD_BAD_COPY 15          // `detail` is one of the CLD_COPY values.

#define CLD_COPY_UNAWAITED 1
#define CLD_COPY_NO_EVENT 2
#define CLD_COPY_ARGUMENTS 3

// The `detail` of CLD_BAD_INTEGER.
#define CLD_INTEGER_OPERATION 0xFF
#define CLD_INTEGER_ADD 1
#define CLD_INTEGER_SUBTRACT 2
#define CLD_INTEGER_MULTIPLY 3
#define CLD_INTEGER_DIVIDE 4
#define CLD_INTEGER_REMAINDER 5
#define CLD_INTEGER_CONVERT 6
#define CLD_DROPPED_TEST 7  // A test for NaN has run, which the build options let the compiler drop.
#define CLD_INTEGER_BITS_AT 8
#define CLD_INTEGER_SIGNED 0x10000

// The `detail` of CLD_NOT_FINITE.
#define CLD_OPERAND_COUNT 3
#define CLD_MORE_OPERANDS 4
#define CLD_GAVE_NAN 8
#define CLD_THROUGH_PART 16     // It went through an array, a struct or a lane, whose parts share one tag.
#define CLD_IN_LOCAL_MEMORY 32  // It counts only beside a CLD_LOCAL_NOT_FINITE of the same launch.
#define CLD_OPERAND_BYTES_AT 8  // Four bits for each operand.

// Faults of arithmetic are counted no further, since a whole launch may have them and still be meant.
#define CLD_MOST_COUNTED 1000

// What the emitter tells kernels/checks/reals.cl of a Trace.
#define CLD_TRACE_ORIGIN 1
#define CLD_TRACE_HIDDEN_OPERAND 2
#define CLD_TRACE_BLIND 4
#define CLD_TRACE_MARKS_DATA 8
#define CLD_TRACE_FROM_LOCAL 16
#define CLD_TRACE_PART 32

// What the functions with the endings f and h, i, and ui read and write.
#define CLD_CHANNELS_REAL 1
#define CLD_CHANNELS_SIGNED 2
#define CLD_CHANNELS_UNSIGNED 3

#define CLD_READ_COPY 1  // The value is only passed on.
#define CLD_READ_VECTOR 2
#define CLD_READ_STRUCT 4
#define CLD_READ_OWN 8        // The variable is read in its own initialiser.
#define CLD_READ_DEFERRED 16  // It counts only beside a CLD_UNSET_USED.
#define CLD_READ_UNPADDED 32  // None of the bytes can be padding.

// The bits of cld_record.flags.
#define CLD_RECORD_FULL 1
#define CLD_UNKNOWN_MEMORY 2     // An access could not be checked, since the size of its memory is not known.
#define CLD_TOO_MANY_BARRIERS 4  // A group has passed more barriers than a race record can count.
#define CLD_LOOPS_CUT 8          // The device has ended loops early.
#define CLD_TOO_MANY_COPIES 16   // More asynchronous copies were under way at a barrier than a work-item can follow.
#define CLD_OTHER_BLOCKS 32      // An access went to a CLD_BLOCK_OBJECT, which has no shadow memory.

// The colours of accesses in a race record. Those above CLD_ANY_VALUE are hashes of stored values.
#define CLD_ATOMIC_READ 1
#define CLD_READ 2
#define CLD_ATOMIC 3
#define CLD_ANY_VALUE 4
#define CLD_GROUP_SCOPE 0x8000  // With one of those: it is atomic only within its work-group.
// The bits of a race record that its flags and its colour take.
#define CLD_RACE_FIXED_BITS 15
// Under --uninit, an unset private array or struct of up to this size starts with zeros.
#define CLD_MOST_ZEROED_BYTES 256

// The hidden argument that describes the launch: its number, and these flags above it.
typedef cld_u64 cld_launch;
#define CLD_OTHER_MEMORY ((cld_u64)1 << 63)  // The kernel may reach global memory that is none of its arguments.
#define CLD_ZERO_AT 62
// From this bit on it has two bits for each of the kernel's first samplers.
#define CLD_SAMPLERS_AT 44
#define CLD_SAMPLERS 8
#define CLD_LAUNCH_NUMBER (((cld_u64)1 << CLD_SAMPLERS_AT) - 1)
// A sampler with CLK_ADDRESS_NONE leaves a read outside the image undefined. Any other sampler has 0.
#define CLD_SAMPLER_IN_PIXELS 1
#define CLD_SAMPLER_NORMALISED 2

// The groups that run in one part of a launch. The number of each group is hashed to 32 bits, so that every part is an
// even sample of the range. The lower half of this is the least hash that runs, and the upper half the greatest.
typedef cld_u64 cld_part;
#define CLD_ALL_GROUPS 0xFFFFFFFF00000000UL

#ifdef __cplusplus
struct cld_extent {
  cld_u64 x, y;
};
struct cld_shadow {
  cld_u64 x, y, z, w;
};
using cld_groups = cld_shadow;
#else
// The memory behind a pointer argument. `x` is its size. `y` is how far into it the pointer leads, and has its flags
// from CLD_FLAGS_AT on.
typedef ulong2 cld_extent;
// The shadow memory of one object: its first race record, the bytes that have records, its first bit, and its flags.
typedef ulong4 cld_shadow;
// `x` words of shadow memory belong to each group. If they lie in the scratch buffer, they begin at word `y` and are
// there for `z` groups. The halves of `w` are the formats of the race records for the launch and for one group: each
// has the bits of the first owner in its lowest byte, and those of the second in the next.
typedef ulong4 cld_groups;
#endif

// The flags of an object.
#define CLD_FLAGS_AT 48
#define CLD_CELL_SHIFT 0xFF  // The logarithm of the bytes that one race record stands for.
#define CLD_HAS_BITS 0x100
#define CLD_HAS_PADDING 0x200
#define CLD_NO_READS 0x400
#define CLD_NO_WRITES 0x800
#define CLD_HAS_SUSPECT_BITS 0x1000  // They follow the other bits, from the next word of 64 on.

// The blocks of shared memory in ascending order. The first entry has only their number, as its `size`.
typedef struct {
  cld_u64 base;
  cld_u64 size;
  cld_u64 room;  // With its guard zone, in which no other memory can lie.
} cld_block;

// A path of calls holds the site of each call plus 1, in this many bits. The innermost call is in the lowest bits.
#define CLD_CALL_BITS 16

// The first fault of one kind at one site, by one path of calls, in one object.
typedef struct {
  cld_u32 key;  // 0 while the entry is free.
  cld_u32 count;
  cld_u32 order;  // Counts from 1, and is written last.
  cld_u32 fault;
  cld_u32 site;
  cld_u32 object;
  cld_u32 stride;  // The size of one element.
  cld_u32 work_item[3];
  cld_u32 other_item[3];
  cld_u32 other_site;  // With CLD_ITEM_UNKNOWN where `other_item` is.
  cld_u32 spread;      // The bits in which the local ids of racing work-items differed, or CLD_OTHER_GROUP.
  cld_u32 reach;       // The most bytes by which an access of the first launch left the object.
  cld_u64 launch;
  cld_u64 calls;
  cld_u64 offset;  // From the object's start. It is signed.
  cld_u64 size;    // Of the object.
  cld_u64 bytes;   // Of the access.
  cld_u64 detail;
} cld_hit;

#define CLD_ITEM_UNKNOWN 0x80000000u
#define CLD_OTHER_GROUP 0x80000000u

#define CLD_HITS 512

// Two scratch areas follow it, from CLD_SCRATCH_START on. Suppressed reads come from the first, which holds zeros, and
// suppressed writes go to the second.
typedef struct {
  cld_u32 hit_count;
  cld_u32 flags;
  cld_hit hits[CLD_HITS];
} cld_record;

#define CLD_SCRATCH_START ((sizeof(cld_record) + 4095) / 4096 * 4096)

#endif
