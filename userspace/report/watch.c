// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `status --watch`: the difference between one snapshot and the next. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "image/image.h"
#include "report/json.h"
#include "report/status.h"
#include "report/terminal.h"

#define BUSIEST_SHOWN 10
#define CLEAR_SCREEN "\033[H\033[J"

/* It holds no map, so that watching keeps no replaced image in memory. */
struct reading {
	uint64_t time;
	struct totals totals;
	struct counts counts;
};

struct rate {
	const char *name;
	uint32_t mode;
	double packets;
	double bits;
};

struct rates {
	double seconds;
	struct rate passed;
	struct rate dropped;
	struct rate banned;
	struct rate limited;
	struct vec lists; /* struct rate: those with traffic, the busiest first */
};

/* A counter goes back only if the filter was unloaded in between. */
static struct rate rate_of(const char *name, struct bw_count before, struct bw_count now,
			   double seconds)
{
	if (now.packets < before.packets || now.bytes < before.bytes)
		before = (struct bw_count){ 0, 0 };
	return (struct rate){ .name = name,
			      .packets = (double)(now.packets - before.packets) / seconds,
			      .bits = (double)(now.bytes - before.bytes) * 8 / seconds };
}

static int busier_first(const void *left, const void *right)
{
	const struct rate *a = left, *b = right;

	return (a->packets < b->packets) - (a->packets > b->packets) ?: strcmp(a->name, b->name);
}

static struct rates rates_between(const struct reading *before, const struct reading *now,
				  const struct bw_view *image)
{
	const double seconds = (double)(now->time - before->time) / BW_SECOND;
	struct rates rates = {
		.seconds = seconds,
		.passed = rate_of("passed", before->totals.passed, now->totals.passed, seconds),
		.dropped = rate_of("dropped", before->totals.dropped, now->totals.dropped, seconds),
		.banned = rate_of("banned", before->totals.banned, now->totals.banned, seconds),
		.limited = rate_of("limited", before->totals.limited, now->totals.limited, seconds),
	};
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);

	for (uint32_t i = 0; i < count; i++) {
		const uint32_t counter = bw_view_header(image)->counter[i + 1] % BW_COUNTERS;
		struct rate rate = rate_of(infos[i].name, before->counts.of[counter],
					   now->counts.of[counter], seconds);

		rate.mode = infos[i].mode;
		if (rate.packets > 0)
			*vec_push(&rates.lists, struct rate) = rate;
	}
	if (rates.lists.count)
		qsort(rates.lists.items, rates.lists.count, sizeof(struct rate), busier_first);
	return rates;
}

static void rate_text(const char *label, const struct rate *rate)
{
	report("  %-32s %14.1f %12.3f%s", label, rate->packets, rate->bits / 1e6,
	       rate->mode & BW_MODE_COUNT ? "  count-only" : "");
}

static void rates_text(const struct rates *rates, const struct snapshot *snapshot)
{
	const struct rate *lists = rates->lists.items;
	const time_t now = time(NULL);
	char clock[16];

	if (isatty(STDOUT_FILENO))
		fputs(CLEAR_SCREEN, stdout);
	strftime(clock, sizeof(clock), "%T", localtime(&now));
	report("%-34s %14s %12s", clock, "packets/s", "Mbit/s");
	rate_text("passed", &rates->passed);
	rate_text("dropped", &rates->dropped);
	rate_text("  by live bans", &rates->banned);
	rate_text("  by limits", &rates->limited);
	report("Busiest lists:%s", rates->lists.count ? "" : " none");
	for (size_t i = 0; i < MIN(rates->lists.count, BUSIEST_SHOWN); i++)
		rate_text(lists[i].name, &lists[i]);
	report("In all: %llu dropped, %llu passed; %u live ban%s", snapshot->totals.dropped.packets,
	       snapshot->totals.passed.packets, snapshot->bans, plural(snapshot->bans));
}

static void rate_json(const struct rate *rate, bool of_list)
{
	json_object(of_list ? NULL : rate->name);
	if (of_list) {
		json_string("name", rate->name);
		json_bool("count_only", rate->mode & BW_MODE_COUNT);
	}
	json_real("packets_per_second", rate->packets);
	json_real("bits_per_second", rate->bits);
	json_object_end();
}

static void rates_json(const struct rates *rates)
{
	const struct rate *list;

	json_object(NULL);
	json_real("seconds", rates->seconds);
	rate_json(&rates->passed, false);
	rate_json(&rates->dropped, false);
	rate_json(&rates->banned, false);
	rate_json(&rates->limited, false);
	json_array("lists");
	vec_for_each(list, &rates->lists)
		rate_json(list, true);
	json_array_end();
	json_object_end();
}

/* Prints what has happened since @last, unless this is the first reading, and replaces that. */
static int step(struct reading *last, bool json)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	const int taken = snapshot_take(&snapshot, &terminal);
	struct reading now;
	struct rates rates;

	if (taken)
		return taken == INSTANCE_ABSENT ? instance_fail_absent(&terminal) : -1;
	now = (struct reading){ bw_now(), snapshot.totals, *snapshot.counts };
	if (last->time) {
		rates = rates_between(last, &now, snapshot_image(&snapshot));
		if (json)
			rates_json(&rates);
		else
			rates_text(&rates, &snapshot);
		vec_free(&rates.lists);
	}
	*last = now;
	return fflush(stdout);
}

int status_watch(uint64_t interval, uint64_t count, bool json)
{
	const struct timespec pause = { interval / BW_SECOND, interval % BW_SECOND };
	struct reading last = { 0 };
	int result = step(&last, json);

	for (uint64_t shown = 0; !result && (!count || shown < count); shown++) {
		nanosleep(&pause, NULL);
		result = step(&last, json);
	}
	return result;
}
