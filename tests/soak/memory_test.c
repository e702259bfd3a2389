// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Kernel memory stays flat however often lists and bans change. */
#include <bpf/bpf.h>
#include <unistd.h>

#include "report/terminal.h"
#include "support/testbed.h"

#define BANS_A_ROUND 10000
#define SLACK_BYTES (1 << 20)

/* The id of every map that has been in a slot. */
static struct vec ids;

/* Returns the bytes of the maps in force. */
static uint64_t note_maps(void)
{
	AUTO_SLOTS struct slots slots = { 0 };
	uint64_t bytes = 0;

	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++) {
		struct bpf_map_info info = { 0 };
		uint32_t size = sizeof(info);

		if (!slots.map[slot].base)
			continue;
		assert_int_equal(bpf_obj_get_info_by_fd(slots.map[slot].fd, &info, &size), 0);
		if (!ids.count ||
		    !memmem(ids.items, ids.count * sizeof(info.id), &info.id, sizeof(info.id)))
			*vec_push(&ids, uint32_t) = info.id;
		bytes += slots.map[slot].bytes;
	}
	return bytes;
}

static size_t maps_alive(void)
{
	const uint32_t *id;
	size_t alive = 0;

	vec_for_each(id, &ids) {
		AUTO_CLOSE const int fd = bpf_map_get_fd_by_id(*id);

		alive += fd >= 0;
	}
	return alive;
}

/* Maps come from vmalloc and from the slab. Those in force, whose sizes vary, are left out. */
static uint64_t kernel_bytes(void)
{
	FILE *file = must(fopen("/proc/meminfo", "re"));
	uint64_t total = 0;
	char line[128];

	sleep(2); /* maps are freed after a grace period */
	while (fgets(line, sizeof(line), file))
		if (strstr(line, "VmallocUsed:") || strstr(line, "SUnreclaim:") ||
		    strstr(line, "Percpu:"))
			total += strtoull(strchr(line, ':') + 1, NULL, 10) << 10;
	fclose(file);
	return total - note_maps();
}

static void check_flat(void (*change)(size_t round), size_t rounds, uint64_t most_in_force)
{
	const bool alone = getenv("BLOOMWALL_VM");
	uint64_t before, after;

	change(0);
	before = alone ? kernel_bytes() : 0;
	for (size_t round = 1; round <= rounds; round++) {
		change(round);
		assert_in_range(note_maps(), 1, most_in_force);
	}
	assert_true(ids.count > BW_SLOTS);
	for (int tries = 0; tries < 300 && maps_alive() > BW_SLOTS; tries++)
		usleep(100000); /* the last old program keeps its map for a grace period */
	assert_in_range(maps_alive(), 1, BW_SLOTS);
	if (!alone) {
		printf("# outside a guest, only the instance's own maps are watched\n");
		return;
	}
	after = kernel_bytes();
	printf("# other kernel memory was %llu KiB, and is %llu KiB after %zu rounds\n",
	       (unsigned long long)before >> 10, (unsigned long long)after >> 10, rounds);
	assert_in_range(after, 1, before + SLACK_BYTES);
}

static void reload(size_t round)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_LISTS struct vec lists = { 0 };

	policy_add_list(&policy, round % 3 ? "one" : "another");
	testbed_lists(&policy, &lists);
	for (uint32_t i = 0; i < (round % 4 == 1 ? 50000 : 100); i++)
		list_add_host4(lists.items, 0x2d000000 + round + i, i);
	testbed_load(&policy, &lists);
}

static void memory_is_flat_over_many_reloads(void **state)
{
	(void)state;
	check_flat(reload, sized(12, 60, 1000), 2 << 20);
}

/* Each ban is new. Half of them are deleted, and the rest expire with nobody watching. */
static void cycle_bans(size_t round)
{
	const uint64_t soon = bw_now() + (getenv("BLOOMWALL_VM") ? 300 : 20) * BW_SECOND / 1000;
	AUTO_VEC struct vec bans = { 0 };

	for (uint32_t i = 0; i < BANS_A_ROUND; i++) {
		const struct bw_addr first = { { 0x2d000000 + 2 * (round * BANS_A_ROUND + i) } };
		const struct bw_addr last = { { first.word[0] + (i % 1000 == 0) } };

		*vec_push(&bans, struct ban) =
			ban_of(entry_from_span((struct bw_span){ first, last }, BW_IPV4),
			       BW_LIVE_BAN, i < BANS_A_ROUND / 2 ? BW_FOREVER : soon);
	}
	testbed_add_bans(&bans);
	bans.count /= 2;
	testbed_del_bans(&bans);
}

static void memory_is_flat_over_many_ban_cycles(void **state)
{
	/* Under emulation a round takes seconds. */
	const size_t most = getenv("BLOOMWALL_VM") ? 100 : 1000;

	(void)state;
	check_flat(cycle_bans, sized(8, 50, most), 9 << 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_is_flat_over_many_reloads),
		cmocka_unit_test(memory_is_flat_over_many_ban_cycles),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
