// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The programs of a policy: what the verifier makes of them, and how they are put in force. */
#include <bpf/bpf.h>

#include "client/published.h"
#include "kernel/program.h"
#include "kernel/publish.h"
#include "support/generate.h"
#include "support/rig.h"

#define VERIFIER_LIMIT 1000000

/* The most instructions that the verifier walks for the policy in force, on any of @hooks. */
static uint32_t verifier_cost(const char *policy, uint32_t hooks)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	uint32_t most = 0;

	assert_int_equal(instance_open(&instance, INSTANCE_READ), 0);
	assert_int_equal(slots_open(&instance, &slots), 0);
	for (enum bw_hook hook = 0; hook < BW_HOOKS; hook++) {
		const uint64_t start = bw_now();
		AUTO_CLOSE const int program =
			hooks & 1U << hook ? program_load(&instance, &slots, hook) : -2;
		struct bpf_prog_info info = { 0 };

		if (program == -2)
			continue;
		assert_int_equal(bw_bpf_info(program, &info, sizeof(info)), 0);
		print_message("# %s, hook %d: %u instructions verified, %u kept, %.1f ms\n", policy,
			      hook, info.verified_insns, info.xlated_prog_len / 8,
			      (double)(bw_now() - start) / 1e6);
		most = info.verified_insns > most ? info.verified_insns : most;
	}
	return most;
}

static void a_bare_policy_is_cheap_to_verify(void **state)
{
	(void)state;
	RIG_LOAD(NULL, "203.0.113.7");
	assert_in_range(verifier_cost("one host", 1U << BW_HOOK_MAIN), 1, VERIFIER_LIMIT / 20);
	assert_true(rig_drops_key("203.0.113.7"));
}

static void every_feature_at_once_takes_a_third_of_the_limit_at_most(void **state)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_VEC struct vec holds = { 0 };

	(void)state;
	generate_start(3);
	generate_policy(&policy);
	rig_load(&policy, NULL);
	while (holds.count < 300)
		*vec_push(&holds, struct hold) = generate_hold();
	rig_hold(&policy, &holds);
	assert_in_range(verifier_cost("every feature", 1U << BW_HOOK_MAIN | 1U << BW_HOOK_INGRESS),
			1, VERIFIER_LIMIT / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bare_policy_is_cheap_to_verify),
		cmocka_unit_test(every_feature_at_once_takes_a_third_of_the_limit_at_most),
	};

	return cmocka_run_group_tests(tests, rig_setup, NULL);
}
