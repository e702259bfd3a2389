// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/drivers.h"

#include <linux/if_ether.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"

struct demands {
	const char *driver;
	uint32_t mtu;	   /* the largest that every version of it takes */
	uint32_t offloads; /* must be off */
	bool half_the_queues;
	bool resets_link;
};

static struct demands demands_of(const struct driver *driver)
{
	static const struct demands known[] = {
		{ "bnxt_en", ETH_DATA_LEN, .resets_link = true },
		{ "ena", 3498, .half_the_queues = true, .resets_link = true },
		{ "gve", 2032, OFFLOAD_LRO | OFFLOAD_HARDWARE_GRO, .half_the_queues = true },
		{ "hv_netvsc", ETH_DATA_LEN, .offloads = OFFLOAD_LRO },
		{ "i40e", ETH_DATA_LEN, .resets_link = true },
		{ "ixgbe", ETH_DATA_LEN, OFFLOAD_LRO, .resets_link = true },
		{ "mlx5_core", ETH_DATA_LEN, OFFLOAD_LRO | OFFLOAD_HARDWARE_GRO,
		  .resets_link = true },
		{ "virtio_net", 3478, .offloads = OFFLOAD_HARDWARE_GRO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].driver, driver->name))
			return known[i];
	return (struct demands){ .mtu = ETH_DATA_LEN, .offloads = OFFLOAD_LRO };
}

static void add_queues(char **text, const struct driver *driver, const char *interface)
{
	const uint32_t half = driver->queues_max / 2;

	if (!half)
		must_append(text, "; it has one queue, and needs a second for XDP");
	else if (driver->combined_queues)
		must_append(text,
			    "; it uses over half of its %u queues (`ethtool -L %s combined %u`)",
			    driver->queues_max, interface, half);
	else
		must_append(text,
			    "; it uses over half of its %u queues (`ethtool -L %s rx %u tx %u`)",
			    driver->queues_max, interface, half, half);
}

char *driver_obstacles(const struct driver *driver, const char *interface, uint32_t mtu)
{
	const struct demands demands = demands_of(driver);
	const uint32_t offloads = driver->offloads & demands.offloads;
	AUTO_FREE char *text = NULL;

	if (mtu > demands.mtu)
		must_append(&text, "; its MTU is %u (`ip link set dev %s mtu %u`)", mtu, interface,
			    demands.mtu);
	if (demands.half_the_queues && driver->queues > driver->queues_max / 2)
		add_queues(&text, driver, interface);
	if (offloads & OFFLOAD_LRO)
		must_append(&text, "; LRO is on (`ethtool -K %s lro off`)", interface);
	if (offloads & OFFLOAD_HARDWARE_GRO)
		must_append(&text, "; hardware GRO is on (`ethtool -K %s rx-gro-hw off`)",
			    interface);
	return text ? must(strdup(text + strlen("; "))) : NULL;
}

bool driver_resets_link(const struct driver *driver)
{
	return demands_of(driver).resets_link;
}

/* Others, such as bnxt_en and qede, close and open the link for every program. */
bool driver_swaps_in_place(const struct driver *driver)
{
	static const char *const known[] = { "ena",   "i40e",	   "ice", "igb",  "igc",
					     "ixgbe", "mlx5_core", "tun", "veth", "virtio_net" };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i], driver->name))
			return true;
	return false;
}

/* Before Linux 6.3, virtio-net drops what does not fit a page along with its own headers. */
bool driver_loses_packets(const struct driver *driver, uint32_t mtu)
{
	struct utsname kernel;

	return !strcmp(driver->name, "virtio_net") && mtu > demands_of(driver).mtu &&
	       getpagesize() == 4096 && !uname(&kernel) && strverscmp(kernel.release, "6.3") < 0;
}
