// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/harness.h"

#include <sys/mman.h>
#include <unistd.h>

static uint64_t state;

static uint64_t setting(const char *name)
{
	return strtoull(getenv(name) ?: "", NULL, 10);
}

size_t sized(size_t small, size_t usual, size_t soak)
{
	if (setting("BLOOMWALL_TEST_SMALL"))
		return small;
	return setting("BLOOMWALL_TEST_SOAK") ? soak : usual;
}

void random_seed(uint64_t seed)
{
	state = seed + (setting("BLOOMWALL_TEST_SEED") << 32);
}

/* SplitMix64. */
uint64_t random_word(void)
{
	uint64_t word = state += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

uint64_t random_below(uint64_t bound)
{
	return (u128)random_word() * bound >> 64;
}

u128 random_between(u128 first, u128 last)
{
	const u128 high = random_word(), number = high << 64 | random_word();

	return last - first + 1 ? first + number % (last - first + 1) : number;
}

void sleep_until(uint64_t time)
{
	const struct timespec end = { (time + 1) / BW_SECOND, (time + 1) % BW_SECOND };

	while (clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &end, NULL))
		continue;
}

static int captured, saved_out, saved_error;

void capture_begin(void)
{
	fflush(stdout);
	captured = memfd_create("captured", MFD_CLOEXEC);
	saved_out = dup(STDOUT_FILENO);
	saved_error = dup(STDERR_FILENO);
	dup2(captured, STDOUT_FILENO);
	dup2(captured, STDERR_FILENO);
}

const char *capture_end(void)
{
	static char text[4096];
	ssize_t size;

	fflush(stdout);
	dup2(saved_out, STDOUT_FILENO);
	dup2(saved_error, STDERR_FILENO);
	size = pread(captured, text, sizeof(text) - 1, 0);
	text[size < 0 ? 0 : size] = '\0';
	close(captured);
	close(saved_out);
	close(saved_error);
	return text;
}
