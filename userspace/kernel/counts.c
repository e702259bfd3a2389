// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/counts.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "base/error.h"
#include "image/image.h"

int counts_read(const struct instance *instance, struct counts *counts, struct error *error)
{
	const int cpus = libbpf_num_possible_cpus();
	uint32_t keys[BW_COUNTERS], count = BW_COUNTERS, next;
	AUTO_FREE struct bw_count *values =
		must_calloc((size_t)BW_COUNTERS * (cpus > 0 ? cpus : 0), sizeof(*values));

	if (cpus <= 0 ||
	    (bpf_map_lookup_batch(instance->counters_fd, NULL, &next, keys, values, &count, NULL) &&
	     errno != ENOENT))
		return error_fail(error, "cannot read the counters: %m");
	*counts = (struct counts){ 0 };
	for (size_t i = 0; i < (size_t)count * cpus; i++)
		counts->of[i / cpus] = count_sum(counts->of[i / cpus], values[i]);
	return 0;
}

struct bw_count counts_of_list(const struct counts *counts, const struct bw_view *image,
			       uint32_t list)
{
	const struct bw_count now = counts->of[bw_view_header(image)->counter[list] % BW_COUNTERS];
	const struct bw_list_info *infos;

	if (list > view_lists(image, &infos))
		return (struct bw_count){ 0, 0 };
	return (struct bw_count){ now.packets - infos[list - 1].baseline.packets,
				  now.bytes - infos[list - 1].baseline.bytes };
}

static struct bw_count sum_every_other(const struct counts *counts, uint32_t first, uint32_t end)
{
	struct bw_count total = { 0, 0 };

	for (uint32_t counter = first; counter < end; counter += 2)
		total = count_sum(total, counts->of[counter]);
	return total;
}

struct bw_count counts_of_all_lists(const struct counts *counts, bool count_only)
{
	return sum_every_other(counts, BW_COUNTER_LISTS + count_only, BW_COUNTER_LIMITS);
}

struct bw_count counts_of_all_limits(const struct counts *counts, bool count_only)
{
	return sum_every_other(counts, BW_COUNTER_LIMITS + count_only, BW_COUNTERS);
}

/* It prefers a counter that the old lists do not use, since they are still counting. */
static uint32_t free_counter(const uint8_t *users, bool count_only)
{
	uint32_t best = BW_COUNTER_LISTS + count_only;

	for (uint32_t counter = best; counter < BW_COUNTER_LIMITS && users[best]; counter += 2)
		if (users[counter] < users[best])
			best = counter;
	return best;
}

void counts_assign(const struct counts *counts, union bw_line *image, const struct bw_view *old)
{
	enum {
		UNUSED,
		USED_BY_OLD,
		USED_BY_NEW
	};
	struct bw_header *header = (struct bw_header *)image;
	const struct bw_list_info *found, *old_infos;
	const uint32_t count = view_lists(&(struct bw_view){ image, header->lines }, &found);
	const uint32_t old_count = view_lists(old, &old_infos);
	struct bw_list_info *infos = (struct bw_list_info *)found;
	uint8_t users[BW_COUNTERS] = { UNUSED };

	memset(header->counter, 0, sizeof(header->counter));
	for (uint32_t list = 1; list <= old_count; list++)
		users[bw_view_header(old)->counter[list] % BW_COUNTERS] = USED_BY_OLD;
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t was = view_find_list(old, infos[i].name);

		if (!was || (old_infos[was - 1].mode ^ infos[i].mode) & BW_MODE_COUNT)
			continue;
		header->counter[i + 1] = bw_view_header(old)->counter[was] % BW_COUNTERS;
		users[header->counter[i + 1]] = USED_BY_NEW;
		infos[i].baseline = old_infos[was - 1].baseline;
	}
	for (uint32_t i = 0; i < count; i++) {
		if (header->counter[i + 1])
			continue;
		header->counter[i + 1] = free_counter(users, infos[i].mode & BW_MODE_COUNT);
		users[header->counter[i + 1]] = USED_BY_NEW;
		infos[i].baseline = counts->of[header->counter[i + 1]];
	}
}
