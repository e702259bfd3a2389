/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An interface's driver and the settings of it that XDP minds. */
#pragma once

#include <net/if.h>
#include <stdint.h>

enum offload {
	OFFLOAD_LRO = 1 << 0,
	OFFLOAD_HARDWARE_GRO = 1 << 1,
};

/* What a driver does not tell is zero. */
struct driver {
	char name[32];
	uint32_t offloads; /* those that are on */
	uint32_t queues;   /* that receive */
	uint32_t queues_max;
	uint32_t combined_queues; /* those of them that also send */
};

struct driver ethtool_read(const char *interface);

/* The same, with only the name, which is far quicker. */
struct driver ethtool_read_name(const char *interface);

/* These return 0, or -1 with errno set. */
int ethtool_enable(const char *interface, uint32_t offloads);
int interface_ioctl(const char *interface, unsigned long command, struct ifreq *request);
