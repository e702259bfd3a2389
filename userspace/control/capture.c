// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/capture.h"

#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/sort.h"
#include "packet/parse.h"

#define SOURCES_FEWEST 1024

static void count_add(struct bw_count *count, uint32_t bytes)
{
	count->packets++;
	count->bytes += bytes;
}

/* While a capture is read, the sources are a hash table: a slot with no packets is free. */
static struct source_count *source_slot(const struct vec *sources, const struct bw_addr *addr,
					uint32_t family)
{
	static uint64_t seed;
	struct source_count *slots = sources->items;
	size_t at;

	if (!seed)
		arc4random_buf(&seed, sizeof(seed));
	at = bw_scale(bw_key_pair(bw_addr_high(addr), bw_addr_low(addr), seed).hash >> 32,
		      sources->capacity);
	while (slots[at].count.packets &&
	       (slots[at].family != family || !bw_addr_equal(&slots[at].addr, addr)))
		at = (at + 1) % sources->capacity;
	return &slots[at];
}

static void sources_grow(struct vec *sources)
{
	const size_t capacity = 2 * sources->capacity ?: SOURCES_FEWEST;
	const struct vec grown = { must_calloc(capacity, sizeof(struct source_count)),
				   sources->count, capacity };
	const struct source_count *old = sources->items;

	for (size_t i = 0; i < sources->capacity; i++)
		if (old[i].count.packets)
			*source_slot(&grown, &old[i].addr, old[i].family) = old[i];
	vec_free(sources);
	*sources = grown;
}

static void sources_count(struct vec *sources, const struct bw_flow *flow, uint32_t bytes)
{
	struct source_count *slot;

	if (sources->count >= sources->capacity * 3 / 4)
		sources_grow(sources);
	slot = source_slot(sources, &flow->src, flow->family);
	sources->count += !slot->count.packets;
	slot->addr = flow->src;
	slot->family = flow->family;
	count_add(&slot->count, bytes);
}

static void sources_sort(struct vec *sources)
{
	const size_t packets = offsetof(struct source_count, count.packets);
	struct source_count *slots = sources->items;

	for (size_t i = 0, kept = 0; i < sources->capacity; i++)
		if (slots[i].count.packets)
			slots[kept++] = slots[i];
	sort_by_word(sources, sizeof(*slots), packets);
	sort_by_word(sources, sizeof(*slots), packets + sizeof(uint32_t));
}

/*
 * Sets @frame to the packet as XDP would see it. A cooked header becomes an Ethernet one, in
 * @scratch. False for a packet that the capturing host sent, which XDP never sees.
 */
static bool uncook(int link, struct bw_frame *frame, struct vec *scratch)
{
	const bool second = link == DLT_LINUX_SLL2;
	const uint32_t cooked = second ? SLL2_HDR_LEN : SLL_HDR_LEN;
	const uint8_t *data = frame->data;
	uint8_t *ethernet;

	if (frame->length < cooked) {
		frame->length = 0;
		return true;
	}
	if (data[second ? offsetof(struct sll2_header, sll2_pkttype) : 1] == LINUX_SLL_OUTGOING)
		return false;
	scratch->count = 0;
	ethernet = vec_extend(scratch, ETH_HLEN + frame->length - cooked, 1);
	memcpy(ethernet + 2 * ETH_ALEN,
	       data + (second ? 0 : offsetof(struct sll_header, sll_protocol)), 2);
	memcpy(ethernet + ETH_HLEN, data + cooked, frame->length - cooked);
	*frame = (struct bw_frame){ ethernet, scratch->count };
	return true;
}

static void tally_frame(struct tally *tally, const struct bw_filter *filter, struct bw_frame *frame,
			bool ethernet, uint32_t bytes)
{
	struct bw_flow flow = { .flags = 0 };
	const enum bw_parse parsed = bw_parse_quick(frame, ethernet, &flow) ?
					     BW_PARSE_IP :
					     bw_parse_thorough(frame, ethernet, &flow);
	struct bw_verdict verdict;

	count_add(&tally->all, bytes);
	if (parsed != BW_PARSE_IP) {
		count_add(parsed == BW_PARSE_NOT_IP ? &tally->not_ip : &tally->cut_off, bytes);
		return;
	}
	verdict = bw_lookup(filter, &flow);
	count_add(&tally->outcome[verdict.outcome], bytes);
	if (verdict.list <= BW_LISTS_MAX)
		count_add(&tally->list[verdict.list], bytes);
	if (bw_outcome_drops(verdict.outcome))
		sources_count(&tally->sources, &flow, bytes);
}

static int read_packets(pcap_t *capture, const char *path, const struct bw_filter *filter,
			struct tally *tally)
{
	const int link = pcap_datalink(capture);
	const bool cooked = link == DLT_LINUX_SLL || link == DLT_LINUX_SLL2;
	const bool bare = link == DLT_RAW || link == DLT_IPV4 || link == DLT_IPV6;
	AUTO_VEC struct vec scratch = { 0 };
	struct pcap_pkthdr *header;
	const uint8_t *data;
	int result;

	if (link != DLT_EN10MB && !cooked && !bare)
		return fail(
			"%s: its link type is %s; `replay` reads Ethernet, raw IP and Linux cooked captures",
			path, pcap_datalink_val_to_description_or_dlt(link));
	while ((result = pcap_next_ex(capture, &header, &data)) == 1) {
		struct bw_frame frame = { data, header->caplen };

		if (!cooked || uncook(link, &frame, &scratch))
			tally_frame(tally, filter, &frame, !bare,
				    header->len - header->caplen + frame.length);
	}
	if (result == PCAP_ERROR)
		return fail("%s: after %llu packets: %s", path, tally->all.packets,
			    pcap_geterr(capture));
	return 0;
}

int capture_replay(const char *path, const struct bw_filter *filter, struct tally *tally)
{
	char problem[PCAP_ERRBUF_SIZE];
	pcap_t *capture = pcap_open_offline(path, problem);
	int result;

	if (!capture)
		return fail("cannot read the capture %s: %s", path, problem);
	result = read_packets(capture, path, filter, tally);
	pcap_close(capture);
	sources_sort(&tally->sources);
	return result;
}
