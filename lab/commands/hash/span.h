// A subspace of the 64-bit vectors over GF(2), as a basis in reduced echelon form.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Zeroed, it holds only 0. Equal spans are equal structs.
typedef struct lab_span {
  uint64_t pivots;   // the lowest bit of each row; no other row has it
  uint64_t rows[64]; // by pivot; 0 elsewhere
} lab_span;

// The vector modulo the span. Two vectors give the same result if their XOR is in the span.
uint64_t lab_span_reduce(const lab_span *span, uint64_t vector);

// False if the vector was in the span already.
bool lab_span_add(lab_span *span, uint64_t vector);

unsigned lab_span_rank(const lab_span *span);

// The masks, of the bits in `bits` only, whose parity is even for every vector in the span.
lab_span lab_span_orthogonal(const lab_span *span, uint64_t bits);

// Copies out the rows, by ascending pivot, and returns how many there are.
unsigned lab_span_list(const lab_span *span, uint64_t rows[64]);
