/* The product of Q4_0 weights and a batch of tokens, which is most of the time spent reading a prompt.
 * It stands in for llama.cpp's function of the same name. kernel.py builds it, and checks it against that one. */

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* llama.cpp's layouts: 32 values of each of 8 columns or 4 rows, interleaved 8 bytes at a time. */
typedef struct { uint16_t scales[8]; uint8_t nibbles[2][64]; } Weights;
typedef struct { uint16_t scales[4]; int8_t values[4][4][8]; } Inputs;
/* The processor multiplies unsigned by signed bytes, so each weight is raised by 8. `offsets` takes that back. */
typedef struct { float scales[4]; int32_t offsets[4]; } Summary;

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

INLINE int32_t four_values(const Inputs *inputs, int row, int step) {
    int32_t values;
    memcpy(&values, &inputs->values[step / 2][row][step % 2 * 4], 4);
    return values;
}

#if defined(__AVX512VNNI__)

enum { COLUMNS = 16, GROUPS = 4 }; /* a tile's columns and groups of 4 rows: as many as the registers hold */
typedef __m512i Integers;
typedef __m512 Floats;
#define VECTOR(name) _mm512_##name

INLINE Integers gather(const Weights *left, const Weights *right, int step) {
    Integers even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(_mm512_loadu_si512(left->nibbles[step / 2]),
                                     _mm512_add_epi32(even, _mm512_set1_epi32(step % 2)),
                                     _mm512_loadu_si512(right->nibbles[step / 2]));
}

INLINE Floats scales_of(const Weights *left, const Weights *right) {
    return _mm512_cvtph_ps(_mm256_loadu2_m128i((const void *)right->scales, (const void *)left->scales));
}

INLINE Integers dot(const Integers *weights, const Inputs *inputs, int row, Integers sum) {
    UNROLL for (int step = 0; step < 8; step++)
        sum = _mm512_dpbusd_epi32(sum, weights[step], _mm512_set1_epi32(four_values(inputs, row, step)));
    return sum;
}

#else /* AVX2 */

enum { COLUMNS = 8, GROUPS = 4 };
typedef __m256i Integers;
typedef __m256 Floats;
#define VECTOR(name) _mm256_##name

INLINE Integers gather(const Weights *left, const Weights *right, int step) {
    Floats low = _mm256_loadu_ps((const void *)left->nibbles[step / 2]);
    Floats high = _mm256_loadu_ps((const void *)(left->nibbles[step / 2] + 32));
    Floats mixed = step % 2 ? _mm256_shuffle_ps(low, high, 0xDD) : _mm256_shuffle_ps(low, high, 0x88);
    return _mm256_permute4x64_epi64((Integers)mixed, 0xD8);
}

INLINE Floats scales_of(const Weights *left, const Weights *right) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)left->scales));
}

INLINE Integers dot(const Integers *weights, const Inputs *inputs, int row, Integers sum) {
    Integers pairs = _mm256_setzero_si256(); /* 16 products of at most 15 * 128 fit in 16 bits */
    UNROLL for (int step = 0; step < 8; step++) {
        Integers values = _mm256_set1_epi32(four_values(inputs, row, step));
        pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(weights[step], values));
    }
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

#endif

INLINE void summarise(const Inputs *inputs, Summary *summary) {
    __m256i pairs = _mm256_setzero_si256();
    UNROLL for (int part = 0; part < 4; part++) {
        __m256i values = _mm256_loadu_si256((const void *)inputs->values[part]);
        pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(_mm256_set1_epi8(1), values));
    }
    __m256i halves = _mm256_madd_epi16(pairs, _mm256_set1_epi16(-8));
    __m128i offsets = _mm_hadd_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
    _mm_storeu_si128((void *)summary->offsets, offsets);
    _mm_storeu_ps(summary->scales, _mm_cvtph_ps(_mm_loadl_epi64((const void *)inputs->scales)));
}

INLINE void tile(int groups, int width, int blocks, const Weights *left, const Inputs *inputs,
                 const Summary *summaries, float *out, size_t stride) {
    const Weights *right = width > 8 ? left + blocks : left;
    Floats sums[GROUPS * 4];
    UNROLL for (int row = 0; row < groups * 4; row++) sums[row] = VECTOR(setzero_ps)();
    for (int block = 0; block < blocks; block++) {
        Integers weights[8], nibble = VECTOR(set1_epi8)(15), sign = VECTOR(set1_epi8)(8);
        UNROLL for (int step = 0; step < 4; step++) {
            Integers packed = gather(left + block, right + block, step);
            weights[step] = (packed & nibble) ^ sign;
            weights[step + 4] = (VECTOR(srli_epi32)(packed, 4) & nibble) ^ sign;
        }
        Floats scales = scales_of(left + block, right + block);
        UNROLL for (int row = 0; row < groups * 4; row++) {
            int at = row / 4 * blocks + block;
            Integers sum = dot(weights, inputs + at, row % 4, VECTOR(set1_epi32)(summaries[at].offsets[row % 4]));
            sums[row] = VECTOR(fmadd_ps)(VECTOR(cvtepi32_ps)(sum), scales * summaries[at].scales[row % 4], sums[row]);
        }
    }
    UNROLL for (int row = 0; row < groups * 4; row++) {
        Floats sum = sums[row];
        memcpy(out + row * stride, &sum, width * sizeof(float));
    }
}

void ggml_gemm_q4_0_8x8_q8_0(int length, float *out, size_t stride, const Weights *weights, const Inputs *inputs,
                             int rows, int columns) {
    int blocks = length / 32;
    Summary summaries[GROUPS * blocks];
    while (rows > 0) {
        int groups = rows >= GROUPS * 4 ? GROUPS : 1;
        for (int at = 0; at < groups * blocks; at++) summarise(inputs + at, summaries + at);
        for (int column = 0; column < columns; column += COLUMNS) {
            const Weights *left = weights + (size_t)column / 8 * blocks;
            int width = columns - column < COLUMNS ? 8 : COLUMNS;
            if (groups == GROUPS) /* a constant, so that the sums stay in registers */
                tile(GROUPS, width, blocks, left, inputs, summaries, out + column, stride);
            else
                tile(1, width, blocks, left, inputs, summaries, out + column, stride);
        }
        inputs += groups * blocks;
        out += groups * 4 * stride;
        rows -= groups * 4;
    }
}
