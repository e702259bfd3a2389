// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Putting a policy's programs in force, when the verifier refuses them or the loader is killed. */
#include <bpf/bpf.h>

#include "kernel/program.h"
#include "kernel/publish.h"
#include "report/terminal.h"
#include "support/testbed.h"

/* This program is told that its map is larger than it is. */
static void a_program_that_the_verifier_refuses_changes_nothing(void **state)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_MAPPED struct mapped loaded = { 0 }, damaged = { 0 };
	struct bw_view view;
	const char *said;
	int result;

	(void)state;
	TESTBED_LOAD(NULL, "203.0.113.7");
	assert_int_equal(instance_open(&instance, INSTANCE_WRITE, &terminal), 0);
	assert_int_equal(slot_open(&instance, BW_SLOT_LISTS, &loaded, &terminal), 0);
	view = mapped_view(&loaded);
	assert_int_equal(mapped_copy(&damaged, BW_SLOT_LISTS, &view, &terminal), 0);
	((struct bw_header *)damaged.base)->bloom.words = 1 << 20;
	damaged.bytes += 4 << 20;
	capture_begin();
	result = slot_publish(&instance, BW_SLOT_LISTS, &damaged, &terminal);
	said = capture_end();
	damaged.bytes -= 4 << 20;
	instance_unlock(&instance);
	assert_int_equal(result, -1);
	if (!strstr(said, "outside of the allowed memory range"))
		fail_msg("that is not the verifier's reason: %s", said);
	assert_int_equal(instance.state->map_id[BW_SLOT_LISTS], loaded.id);
	assert_false(publish_is_unfinished(&instance));
	assert_true(testbed_drops_key("203.0.113.7"));
}

/* As if a loader had been killed after it updated one hook, and before the main one. */
static void the_next_writer_gives_every_hook_the_policy_of_the_main_one(void **state)
{
	const struct packet old = packet_parse("203.0.113.7"), fresh = packet_parse("203.0.113.8");
	const uint32_t hook = BW_HOOK_SINGLE;
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	AUTO_CLOSE int program = -1;

	(void)state;
	TESTBED_LOAD(NULL, "203.0.113.8");
	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	TESTBED_LOAD(NULL, "203.0.113.7");
	assert_true(testbed_drops_at(hook, &old));
	assert_int_equal(instance_open(&instance, INSTANCE_WRITE, &terminal), 0);
	program = program_load(&instance, &slots, hook, &terminal);
	instance.state->sequence |= 1;
	assert_int_equal(bpf_map_update_elem(instance.single_fd, &hook, &program, 0), 0);
	instance_close(&instance);
	assert_true(testbed_drops_at(hook, &fresh) && !testbed_drops(&fresh));

	assert_int_equal(instance_open(&instance, INSTANCE_WRITE, &terminal), 0);
	assert_false(publish_is_unfinished(&instance));
	assert_true(testbed_drops_at(hook, &old) && !testbed_drops_at(hook, &fresh));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_that_the_verifier_refuses_changes_nothing),
		cmocka_unit_test(the_next_writer_gives_every_hook_the_policy_of_the_main_one),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
