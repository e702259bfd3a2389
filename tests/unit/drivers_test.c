// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The advice for drivers that no test can run, in the settings that clouds give them. */
#include "links/drivers.h"
#include "support/harness.h"

static void assert_obstacles(struct driver driver, uint32_t mtu, const char *expected)
{
	AUTO_FREE char *found = driver_obstacles(&driver, "eth0", mtu);

	assert_string_equal(found ?: "none", expected);
}

static void aws_needs_a_smaller_mtu_and_half_the_queues(void **state)
{
	(void)state;
	assert_obstacles(
		(struct driver){ "ena", 0, 8, 8, 8 }, 9001,
		"its MTU is 9001 (`ip link set dev eth0 mtu 3498`); it uses over half of its 8 queues (`ethtool -L eth0 combined 4`)");
	assert_obstacles((struct driver){ "ena", 0, 4, 8, 4 }, 3498, "none");
	assert_obstacles((struct driver){ "ena", 0, 1, 1, 1 }, 1500,
			 "it has one queue, and needs a second for XDP");
}

static void google_needs_half_of_each_kind_of_queue_and_no_merging(void **state)
{
	(void)state;
	assert_obstacles(
		(struct driver){ "gve", OFFLOAD_HARDWARE_GRO, 4, 4, 0 }, 1460,
		"it uses over half of its 4 queues (`ethtool -L eth0 rx 2 tx 2`); hardware GRO is on (`ethtool -K eth0 rx-gro-hw off`)");
}

static void azure_and_silent_drivers_need_lro_off(void **state)
{
	static const struct driver drivers[] = { { "hv_netvsc", OFFLOAD_LRO, 4, 4, 4 },
						 { "mlx5_core", OFFLOAD_LRO, 4, 4, 4 },
						 { "ixgbe", OFFLOAD_LRO, 4, 4, 4 },
						 { "unheard_of", OFFLOAD_LRO, 4, 4, 4 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		assert_obstacles(drivers[i], 1500, "LRO is on (`ethtool -K eth0 lro off`)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(aws_needs_a_smaller_mtu_and_half_the_queues),
		cmocka_unit_test(google_needs_half_of_each_kind_of_queue_and_no_merging),
		cmocka_unit_test(azure_and_silent_drivers_need_lro_off),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
