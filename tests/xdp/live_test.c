// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What packets meet while live entries change, and the samples that a watcher gets. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bans/live.h"
#include "kernel/program.h"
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

/* A burst is many times what the ring holds. The estimate's deviation is about 3%. */
static void the_weights_of_random_samples_add_up_to_the_packets(void **state)
{
	const struct packet packet = packet_parse(SOURCE);
	const struct frame *frame = packet_frame(&packet);
	LIBBPF_OPTS(bpf_test_run_opts, burst, .data_in = frame->bytes,
		    .data_size_in = frame->length, .repeat = 5000);
	AUTO_INSTANCE struct instance instance = { 0 };
	const uint64_t bursts = 30;
	struct ring_buffer *ring;
	uint64_t sum = 0;
	int program;

	(void)state;
	TESTBED_LOAD(NULL, "192.0.2.99");
	program = program_load_stub(BW_HOOK_MAIN);
	assert_int_equal(instance_open(&instance, INSTANCE_READ), 0);
	ring = must(ring_buffer__new(instance.samples_fd, add_weight, &sum, NULL));
	instance.state->sample_until = BW_FOREVER;
	for (uint64_t i = 0; i < 3 * bursts; i++) {
		instance.state->sample_fates = 1U << i % 3;
		assert_int_equal(bpf_prog_test_run_opts(program, &burst), 0);
		assert_int_equal(ring_buffer__consume(ring) > 0, 1U << i % 3 == BW_FATE_PASSED);
	}
	assert_in_range(sum, bursts * burst.repeat * 3 / 4, bursts * burst.repeat * 5 / 4);

	instance.state->sample_until = bw_now();
	instance.state->sample_fates = BW_FATE_PASSED;
	assert_false(testbed_drops_key(SOURCE));
	assert_int_equal(instance.state->sample_fates, 0);
	ring_buffer__free(ring);
	close(program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_ban_is_never_in_force_without_the_allowance_that_comes_and_goes_with_it),
		cmocka_unit_test(the_weights_of_random_samples_add_up_to_the_packets),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
