// A clock for races, which clock_mock.c puts behind the shim. Each reading is later than the last
// by TEST_MICROSECONDS, or by a multiple of that if the library has run a collective in between.
// Every rank's clock has an origin and a rate of its own, and TEST_NOISE_PERCENT of noise.
#pragma once

typedef struct {
    long library_percent; // that multiple; it starts as TEST_LIBRARY_PERCENT
    long library_calls;   // other than the shim's own small exchanges
} ClockMock;

// The calling thread's.
typedef ClockMock *FindClockMock(void);
