// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"
#include "support/requests.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <sys/mman.h>

#include "kernel/requests.h"
#include "support/model.h"

struct bw_requests *requests_mapped(void)
{
	static struct bw_requests *table;

	if (!table) {
		AUTO_CLOSE const int fd = requests_open(&terminal);

		table = mmap(NULL, sizeof(*table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		assert_ptr_not_equal(table, MAP_FAILED);
	}
	return table;
}

void requests_forget(void)
{
	struct bw_requests *table = requests_mapped();

	memset(table->way, 0, sizeof(table->way));
	memset(table->ticket, 0, sizeof(table->ticket));
}

void requests_age(uint64_t seconds)
{
	struct bw_requests *table = requests_mapped();

	for (size_t bucket = 0; bucket < BW_REQUEST_ALL_BUCKETS; bucket++)
		for (size_t way = 0; way < BW_REQUEST_WAYS; way++)
			if (table->way[bucket][way])
				table->way[bucket][way] -= seconds << BW_REQUEST_CHECK_BITS;
}

struct packet as_request(struct packet packet, enum request_form form)
{
	const bool ipv4 = packet.family == BW_IPV4;

	packet.piece = WHOLE;
	packet.options = 0;
	packet.identification = random_word();
	packet.protocol = IPPROTO_UDP;
	if (form == REQUEST_UDP)
		return packet;
	packet.protocol = IPPROTO_GRE;
	if (form == REQUEST_PING)
		packet.protocol = ipv4 ? IPPROTO_ICMP : IPPROTO_ICMPV6;
	packet.icmp_type = ipv4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
	packet.src_port = packet.dst_port = 0;
	return packet;
}

struct packet reply_to(const struct packet *request)
{
	struct packet reply = packet_mirror(request);

	reply.icmp_type = request->family == BW_IPV4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY;
	return reply;
}
