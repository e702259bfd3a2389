// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What packets meet while live entries change, and the samples that a watcher gets. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bans/live.h"
#include "kernel/tap.h"
#include "report/terminal.h"
#include "support/harness.h"
#include "support/packet.h"
#include "support/testbed.h"

#define SOURCE "203.0.113.7"

static bool spying;
static size_t glimpses, drops;

/* In place of the C library's. A writer reads the clock at each of its steps. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (spying) {
		spying = false;
		glimpses++;
		drops += testbed_drops_key(SOURCE);
		spying = true;
	}
	return syscall(SYS_clock_gettime, clock, time);
}

static void push(struct vec *bans, const char *entry, enum bw_live_list list)
{
	struct ban ban = ban_of((struct entry){ .family = 0 }, list, bw_now() + 3600 * BW_SECOND);

	assert_null(ban_parse_entry(entry, strlen(entry), &ban));
	*vec_push(bans, struct ban) = ban;
}

static void a_ban_is_never_in_force_without_the_allowance_that_comes_and_goes_with_it(void **state)
{
	static const char *const entries[] = { SOURCE, "203.0.113.0/24" };

	(void)state;
	TESTBED_LOAD(NULL, "192.0.2.99");
	for (size_t choice = 0; choice < 8; choice++) {
		AUTO_VEC struct vec bans = { 0 };

		push(&bans, entries[choice & 1], choice & 4 ? BW_LIVE_BAN : BW_LIVE_ALLOW);
		push(&bans, entries[choice >> 1 & 1], choice & 4 ? BW_LIVE_ALLOW : BW_LIVE_BAN);
		spying = true;
		assert_int_equal(testbed_add_bans(&bans), 2);
		testbed_del_bans(&bans);
		spying = false;
	}
	assert_true(glimpses >= 8UL * 4);
	assert_int_equal(drops, 0);
}

static int add_weight(void *sum, void *sample, size_t size)
{
	(void)size;
	*(uint64_t *)sum += ((const struct bw_sample *)sample)->weight;
	return 0;
}

/* A burst is many times what the ring holds. The estimate's deviation is at most 4%. */
static void each_watchers_samples_add_up_to_the_packets_that_it_wants(void **state)
{
	const struct packet packet = packet_parse(SOURCE);
	const struct frame *frame = packet_frame(&packet);
	LIBBPF_OPTS(bpf_test_run_opts, burst, .data_in = frame->bytes,
		    .data_size_in = frame->length, .repeat = 20000);
	AUTO_INSTANCE struct instance instance = { 0 };
	const uint8_t fates[BW_WATCHERS] = { BW_FATE_PASSED, BW_FATE_DROPPED, BW_FATE_COUNTED,
					     BW_FATE_PASSED | BW_FATE_DROPPED };
	struct ring_buffer *rings[BW_WATCHERS];
	uint64_t sums[BW_WATCHERS] = { 0 };
	struct tap taps[BW_WATCHERS], late;
	const uint64_t bursts = 6;
	int program;

	(void)state;
	TESTBED_LOAD(NULL, "192.0.2.99");
	program = testbed_load_stub();
	assert_int_equal(instance_open(&instance, INSTANCE_READ, &terminal), 0);
	for (int i = 0; i < BW_WATCHERS; i++) {
		assert_int_equal(tap_open(&taps[i], &instance, fates[i], &terminal), 0);
		instance.state->watcher_lease[i] = taps[i].lease = UINT32_MAX;
		rings[i] = must(ring_buffer__new(taps[i].ring_fd, add_weight, &sums[i], NULL));
	}
	assert_int_equal(tap_open(&late, &instance, BW_FATE_PASSED, &terminal), -1);
	for (uint64_t round = 0; round < bursts; round++) {
		assert_int_equal(bpf_prog_test_run_opts(program, &burst), 0);
		/* The last watcher is slow, and reads only at the end. */
		for (int i = 0; i < BW_WATCHERS - (round < bursts - 1); i++)
			ring_buffer__consume(rings[i]);
	}
	for (int i = 0; i < BW_WATCHERS; i++) {
		const uint64_t packets = fates[i] & BW_FATE_PASSED ? bursts * burst.repeat : 0;

		assert_in_range(sums[i], packets * 3 / 4, packets * 5 / 4);
	}

	/* The first watcher stops renewing its lease, and the late one gets its place. */
	instance.state->watcher_lease[0] = 1;
	assert_false(testbed_drops_key(SOURCE));
	assert_int_equal(instance.state->watcher_fates[0], 0);
	assert_int_equal(tap_open(&late, &instance, BW_FATE_COUNTED, &terminal), 0);
	tap_close(&taps[0]);
	assert_int_equal(instance.state->watcher_fates[0], BW_FATE_COUNTED);
	tap_close(&late);
	for (int i = 0; i < BW_WATCHERS; i++) {
		ring_buffer__free(rings[i]);
		if (i)
			tap_close(&taps[i]);
	}
	assert_int_equal(instance.state->watched_fates, 0);
	close(program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_ban_is_never_in_force_without_the_allowance_that_comes_and_goes_with_it),
		cmocka_unit_test(each_watchers_samples_add_up_to_the_packets_that_it_wants),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
