// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * `made_up ipv4|ipv6|capture COUNT [FIRST]` prints distinct hosts that are spread over the public
 * address space, or a raw-IP capture with one packet from each IPv4 host.
 */
#include <arpa/inet.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "bench/lookups/race.h"
#include "filter/local.h"

static void print_ipv4(uint32_t host)
{
	printf("%u.%u.%u.%u\n", host >> 24, host >> 16 & 255, host >> 8 & 255, host & 255);
}

static void print_ipv6(uint32_t host)
{
	printf("2001:db8:%x:%x::%x\n", host >> 16, host & 0xffff, host % 4093 + 1);
}

static void print_packet(uint32_t host)
{
	const uint32_t packet[] = { htonl(0x4500001c), 0,
				    htonl(0x40110000), htonl(host),
				    htonl(0xc0000201), htonl(0x9c400009),
				    htonl(0x00080000) };
	const struct pcap_pkthdr header = { .caplen = sizeof(packet), .len = sizeof(packet) };
	static pcap_dumper_t *dumper;

	if (!dumper)
		dumper = pcap_dump_fopen(pcap_open_dead(DLT_RAW, sizeof(packet)), stdout);
	pcap_dump((u_char *)dumper, &header, (const u_char *)packet);
}

int main(int argc, char **argv)
{
	void (*print)(uint32_t host) = print_packet;
	uint32_t index;

	race_require(argc > 2, "it is given ipv4, ipv6 or capture, and a count");
	if (strcmp(argv[1], "capture") != 0)
		print = strcmp(argv[1], "ipv4") ? print_ipv6 : print_ipv4;
	index = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
	for (uint64_t left = strtoull(argv[2], NULL, 10); left; index++) {
		const struct bw_addr addr = { { race_host(index) } };

		if (!bw_addr_is_local(&addr, BW_IPV4) && addr.word[0] < 0xe0000000) {
			print(addr.word[0]);
			left--;
		}
	}
	return fflush(stdout) != 0;
}
