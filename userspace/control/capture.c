// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/capture.h"

#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/sort.h"
#include "packet/parse.h"

#define SOURCES_BATCH (1 << 20)

static void count_add(struct bw_count *count, uint64_t packets, uint64_t bytes)
{
	count->packets += packets;
	count->bytes += bytes;
}

/* Leaves one item for each source. */
static void merge_sources(struct vec *sources)
{
	struct source_count *source;
	size_t kept = 0;

	/* The family is the word after the address. */
	for (size_t word = 0; word <= ARRAY_SIZE(source->addr.word); word++)
		sort_by_word(sources, sizeof(*source), word * sizeof(uint32_t));
	source = sources->items;
	for (size_t i = 0; i < sources->count; i++) {
		if (kept && source[i].family == source[kept - 1].family &&
		    bw_addr_equal(&source[i].addr, &source[kept - 1].addr))
			count_add(&source[kept - 1].count, source[i].count.packets,
				  source[i].count.bytes);
		else
			source[kept++] = source[i];
	}
	sources->count = kept;
}

static int busier_first(const void *left, const void *right)
{
	const struct source_count *a = left, *b = right;

	if (a->count.packets != b->count.packets)
		return a->count.packets > b->count.packets ? -1 : 1;
	return bw_addr_less(&a->addr, &b->addr) ? -1 : bw_addr_less(&b->addr, &a->addr);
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

	count_add(&tally->all, 1, bytes);
	if (parsed != BW_PARSE_IP) {
		count_add(parsed == BW_PARSE_NOT_IP ? &tally->not_ip : &tally->cut_off, 1, bytes);
		return;
	}
	verdict = bw_lookup(filter, &flow);
	count_add(&tally->outcome[verdict.outcome], 1, bytes);
	if (verdict.list <= BW_LISTS_MAX)
		count_add(&tally->list[verdict.list], 1, bytes);
	if (bw_outcome_drops(verdict.outcome))
		*vec_push(&tally->sources, struct source_count) =
			(struct source_count){ flow.src, flow.family, { 1, bytes } };
}

static int read_packets(pcap_t *capture, const char *path, const struct bw_filter *filter,
			struct tally *tally)
{
	const int link = pcap_datalink(capture);
	const bool cooked = link == DLT_LINUX_SLL || link == DLT_LINUX_SLL2;
	const bool bare = link == DLT_RAW || link == DLT_IPV4 || link == DLT_IPV6;
	AUTO_VEC struct vec scratch = { 0 };
	size_t merge_at = SOURCES_BATCH;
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
		if (tally->sources.count == merge_at) {
			merge_sources(&tally->sources);
			merge_at = 2 * tally->sources.count + SOURCES_BATCH;
		}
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
	merge_sources(&tally->sources);
	if (tally->sources.count)
		qsort(tally->sources.items, tally->sources.count, sizeof(struct source_count),
		      busier_first);
	return result;
}
