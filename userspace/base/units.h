/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Durations, sizes, counts and shares, to and from text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct short_text {
	char text[40];
};

/* "90", "60s", "1h30m", "2.5d", "1w": over zero, and at most 100 years. */
bool duration_parse(const char *text, uint64_t *nanoseconds);

/* Whole seconds, and at least one: "1h5s". */
struct short_text duration_format(uint64_t nanoseconds);

/* RFC 3339 in UTC. */
struct short_text date_format(time_t seconds);
bool date_parse(const char *text, time_t *seconds);

/* "4096", "512KiB", "2MB", "1.5G": a bare K, M or G is a power of 1024. At least one byte. */
bool bytes_parse(const char *text, uint64_t *bytes);

/* "7.3 MiB". */
struct short_text bytes_format(uint64_t bytes);

/* "250000", "10M" or "1e6": a whole number from 1 to @most. k, M and G are powers of 1000. */
bool count_parse(const char *text, uint64_t most, uint64_t *count);

/* "1e-4", "0.01" or "1%", from @lowest to @highest. */
bool share_parse(const char *text, double lowest, double highest, double *share);

/* A share of the address space, such as "40%". A bare 1 could mean a hundredth or all. */
bool coverage_parse(const char *text, double *share);
