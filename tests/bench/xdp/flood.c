// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `flood WORK PACKETS LIST NAME=INTERFACE...` sends packets from the hosts of LIST, which is
 * loaded, out of each interface in turns. The far ends drop them on this processor, so the time
 * that it prints is that of sending and dropping together.
 */
#include <net/if.h>
#include <stdlib.h>

#include "base/message.h"
#include "bench/lookups/race.h"
#include "bench/xdp/traffic.h"

#define ROUNDS 10
#define FIRST_INTERFACE 4

int main(int argc, char **argv)
{
	const int count = argc - FIRST_INTERFACE;
	AUTO_LISTS struct vec lists = { 0 };
	double ns[CONTENDERS_MAX][ROUNDS];
	uint32_t packets;
	struct rig rig;

	race_require(count > 0 && count <= CONTENDERS_MAX, "it is given its arguments");
	packets = strtoul(argv[2], NULL, 10) / ROUNDS;
	traffic_read(&lists, 1, argv + 3);
	rig_open(&rig, FEED_IPV4, &lists, 0);
	traffic_fill(&rig, &lists, TRAFFIC_FLOOD);
	for (int turn = 0; turn < count * ROUNDS; turn++) {
		const char *name = must(strchr(argv[FIRST_INTERFACE + turn % count], '='));

		ns[turn % count][turn / count] =
			rig_flood(&rig, if_nametoindex(name + 1), packets) * BW_SECOND / packets;
	}
	for (int i = 0; i < count; i++)
		race_print(argv[1], "flood", strsep(&argv[FIRST_INTERFACE + i], "="), ns[i],
			   ROUNDS);
	rig_close(&rig);
	return EXIT_OK;
}
