// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device against the model, under lists with `match`, `invert` and `interfaces`. */
#include "support/module.h"
#include "support/routing.h"

static void the_device_judges_destinations_and_applies_every_list(void **state)
{
	assert_int_equal(testbed_setup(state), 0);
	for (uint64_t seed = 1; seed <= sized(3, 20, 200); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		routing_load(&policy, seed);
		routing_compare(&policy, asker_of_ioctl_batches());
		routing_compare(&policy, asker_of_ioctl_singles());
	}
	testbed_shell("bloomwall unload");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_module(the_device_judges_destinations_and_applies_every_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
