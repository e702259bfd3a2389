// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/snapshot.h"

#include <bpf/libbpf.h>
#include <stdlib.h>

#include "bans/live_search.h"
#include "image/allow.h"
#include "kernel/device.h"
#include "kernel/requests.h"
#include "policy/trial.h"

static struct totals totals_of(const struct counts *counts)
{
	struct totals t = {
		.not_ip = counts->of[BW_COUNTER_NOT_IP],
		.cut_off = counts->of[BW_COUNTER_CUT_OFF],
		.allowed = counts->of[BW_ALLOWED],
		.counted = count_sum(counts_of_all_lists(counts, true),
				     counts_of_all_limits(counts, true)),
		.cleared = counts->of[BW_FALSE_POSITIVE],
		.listed = counts_of_all_lists(counts, false),
		.banned = counts->of[BW_BANNED],
		.approximate = counts->of[BW_APPROXIMATE],
		.limited = counts_of_all_limits(counts, false),
	};
	const struct bw_count passing[] = {
		counts->of[BW_CLEAR], t.not_ip, t.cut_off, t.allowed, t.counted, t.cleared
	};

	for (size_t i = 0; i < ARRAY_SIZE(passing); i++)
		t.passed = count_sum(t.passed, passing[i]);
	t.dropped = count_sum(count_sum(t.listed, t.banned), count_sum(t.approximate, t.limited));
	return t;
}

/* The kernel gives each mappable array one more page, and each counter a pointer. */
static uint64_t memory_of(const struct slots *slots)
{
	uint64_t bytes = 3 * BW_PAGE_BYTES +
			 BW_COUNTERS * (sizeof(void *) +
					libbpf_num_possible_cpus() * sizeof(struct bw_count));

	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		bytes += slots->map[slot].bytes ? slots->map[slot].bytes + BW_PAGE_BYTES : 0;
	return bytes + (slots->limiter.bytes ? slots->limiter.bytes + BW_PAGE_BYTES : 0);
}

static uint32_t count_allowances(const struct bw_view *image, enum bw_allowance kind)
{
	AUTO_ALLOWANCES struct allowances set = { 0 };

	allowances_read(&set, image, kind);
	return set.items.count;
}

int snapshot_take(struct snapshot *snapshot, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const int opened = instance_try_open(&instance, INSTANCE_READ, error);

	*snapshot = (struct snapshot){ .counts = must_calloc(1, sizeof(*snapshot->counts)) };
	if (opened)
		return opened;
	if (slots_open(&instance, &snapshot->slots, error) ||
	    counts_read(&instance, snapshot->counts, error))
		return -1;
	snapshot->trial_left = trial_time_left(&instance);
	snapshot->device = device_is_bound(instance.state_fd);
	snapshot->bans = live_table_count(snapshot->slots.map[BW_SLOT_LIVE].base, BW_LIVE_BAN);
	snapshot->live_allowances =
		live_table_count(snapshot->slots.map[BW_SLOT_LIVE].base, BW_LIVE_ALLOW);
	instance_unlock(&instance);

	snapshot->totals = totals_of(snapshot->counts);
	snapshot->memory = memory_of(&snapshot->slots) + requests_bytes();
	snapshot->allowlist_entries = count_allowances(snapshot_image(snapshot), BW_ALLOW_LISTED);
	snapshot->spared = count_allowances(snapshot_image(snapshot), BW_ALLOW_SPARED);
	return 0;
}

void snapshot_free(struct snapshot *snapshot)
{
	slots_close(&snapshot->slots);
	free(snapshot->counts);
	snapshot->counts = NULL;
}

double snapshot_seen_rate(const struct snapshot *snapshot)
{
	const double cleared = (double)snapshot->totals.cleared.packets;

	return cleared / (cleared + (double)snapshot->counts->of[BW_CLEAR].packets);
}
