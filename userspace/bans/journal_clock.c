// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The journal's time. Within a boot it is the uptime, which nothing steps. Only the time between
 * boots has to come from the wall clock, and that may be wrong at either end.
 */
#include <sys/param.h>

#include "bans/journal.h"
#include "base/file.h"

struct journal_clock journal_clock_now(void)
{
	const int64_t uptime = (int64_t)(bw_now() / BW_SECOND);
	struct journal_clock clock = { "unknown", uptime, time(NULL) - uptime };

	file_read_start("/proc/sys/kernel/random/boot_id", clock.boot, sizeof(clock.boot) - 1);
	return clock;
}

static bool is_same_boot(const struct journal_batch *batch, const struct journal_clock *clock)
{
	return !strcmp(batch->heading.clock.boot, clock->boot);
}

/*
 * A boot's last heading has the best idea of when it began. A clock that was behind for a whole
 * boot is put forward to the end of the boots before, unless theirs were ahead.
 */
static void place_by_wall_clock(struct journal_batch *batch, size_t count,
				const struct journal_clock *now)
{
	int64_t reached = INT64_MIN / 2;

	for (size_t first = 0, end = 0; first < count;) {
		const struct journal_clock *last;
		int64_t start;

		while (end < count && is_same_boot(&batch[end], &batch[first].heading.clock))
			end++;
		last = &batch[end - 1].heading.clock;
		start = MAX(last->epoch - now->epoch, reached - batch[first].heading.clock.uptime);
		if (start + last->uptime <= now->uptime)
			reached = start + last->uptime;
		while (first < end)
			batch[first++].start = start;
	}
}

/*
 * Headings are written in order. Where the wall clocks put a boot's end after the start of the
 * next, that boot and all before it are moved back.
 */
void journal_place_boots(struct vec *batches, const struct journal_clock *now)
{
	struct journal_batch *batch = batches->items;
	const struct journal_clock *after = now;
	int64_t start = 0, latest_start = 0, moved = 0;
	bool is_of_this_boot = true;

	place_by_wall_clock(batch, batches->count, now);
	for (size_t i = batches->count; i--; after = &batch[i].heading.clock) {
		if (!is_same_boot(&batch[i], after)) {
			const int64_t earlier_by = batch[i].heading.clock.uptime - after->uptime;

			moved = MAX(moved, batch[i].start - (start - earlier_by));
			start = batch[i].start - moved;
			latest_start -= earlier_by;
			is_of_this_boot = false;
		}
		batch[i].start = start;
		batch[i].latest_start = latest_start;
		batch[i].is_of_this_boot = is_of_this_boot;
	}
}
