// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For LD_PRELOAD: moves one process's wall clock by $CLOCK_AHEAD seconds. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
	const char *ahead = getenv("CLOCK_AHEAD");
	const int result = (int)syscall(SYS_clock_gettime, clock, now);

	if (!result && ahead && clock == CLOCK_REALTIME)
		now->tv_sec += strtoll(ahead, NULL, 10);
	return result;
}

time_t time(time_t *out)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_REALTIME, &now);
	if (out)
		*out = now.tv_sec;
	return now.tv_sec;
}
