// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/ethtool.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/memory.h"

#define BLOCK_BITS 32

/* In the order of enum offload. Their bits differ between kernels. */
static const char *const feature_names[] = { "rx-lro", "rx-gro-hw" };

struct features {
	uint32_t blocks;
	uint32_t block[ARRAY_SIZE(feature_names)];
	uint32_t bit[ARRAY_SIZE(feature_names)]; /* a mask; 0 if the kernel lacks the feature */
};

int interface_ioctl(const char *interface, unsigned long command, struct ifreq *request)
{
	AUTO_CLOSE const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	snprintf(request->ifr_name, sizeof(request->ifr_name), "%s", interface);
	return fd < 0 || ioctl(fd, command, request) < 0 ? -1 : 0;
}

static int ask(const char *interface, void *request)
{
	return interface_ioctl(interface, SIOCETHTOOL, &(struct ifreq){ .ifr_data = request });
}

static struct features find_features(const char *interface)
{
	struct ethtool_gfeatures size = { .cmd = ETHTOOL_GFEATURES };
	struct features features = { .blocks = ask(interface, &size) ? 0 : size.size };
	AUTO_FREE struct ethtool_gstrings *names = must_calloc(
		1, sizeof(*names) + (size_t)features.blocks * BLOCK_BITS * ETH_GSTRING_LEN);

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_FEATURES;
	if (!features.blocks || ask(interface, names))
		return features;
	for (uint32_t at = 0; at < names->len; at++) {
		for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++) {
			if (strncmp((const char *)names->data + (size_t)at * ETH_GSTRING_LEN,
				    feature_names[i], ETH_GSTRING_LEN) != 0)
				continue;
			features.block[i] = at / BLOCK_BITS;
			features.bit[i] = 1U << at % BLOCK_BITS;
		}
	}
	return features;
}

static uint32_t read_offloads(const char *interface)
{
	const struct features features = find_features(interface);
	AUTO_FREE struct ethtool_gfeatures *state =
		must_calloc(1, sizeof(*state) + features.blocks * sizeof(state->features[0]));
	uint32_t offloads = 0;

	state->cmd = ETHTOOL_GFEATURES;
	state->size = features.blocks;
	if (!features.blocks || ask(interface, state))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++)
		if (state->features[features.block[i]].active & features.bit[i])
			offloads |= 1U << i;
	return offloads;
}

int ethtool_enable(const char *interface, uint32_t offloads)
{
	const struct features features = find_features(interface);
	AUTO_FREE struct ethtool_sfeatures *change =
		must_calloc(1, sizeof(*change) + features.blocks * sizeof(change->features[0]));

	change->cmd = ETHTOOL_SFEATURES;
	change->size = features.blocks;
	for (size_t i = 0; features.blocks && i < ARRAY_SIZE(feature_names); i++) {
		struct ethtool_set_features_block *block = &change->features[features.block[i]];

		if (offloads & 1U << i)
			block->requested = block->valid |= features.bit[i];
	}
	return ask(interface, change);
}

struct driver ethtool_read_name(const char *interface)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct driver driver = { 0 };

	if (!ask(interface, &info))
		snprintf(driver.name, sizeof(driver.name), "%s", info.driver);
	return driver;
}

struct driver ethtool_read(const char *interface)
{
	struct ethtool_channels channels = { .cmd = ETHTOOL_GCHANNELS };
	struct driver driver = ethtool_read_name(interface);

	driver.offloads = read_offloads(interface);
	if (!ask(interface, &channels)) {
		driver.queues = channels.combined_count + channels.rx_count;
		driver.queues_max = MAX(channels.max_combined, channels.max_rx);
		driver.combined_queues = channels.combined_count;
	}
	return driver;
}
