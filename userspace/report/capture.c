// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/capture.h"

#include <inttypes.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <stdio_ext.h>
#include <sys/param.h>

#include "batch/prefetch.h"
#include "image/lookup.h"
#include "packet/parse.h"
#include "report/played_hook.h"
#include "report/terminal.h"

/* The limiter's clock ends here, after 36 years. */
#define ELAPSED_MAX (1ULL << 60)

struct reading {
	const struct bw_filter *filter;
	struct limiter *limiter;
	uint64_t latest; /* the time of the last packet that the limiter saw, or 0 */
	struct tally *tally;
	uint64_t snapped; /* packets that the capture cut off before their ports */
	/* Packets wait here, so that their lookups' cache misses overlap. */
	struct bw_flow flow[BW_PREFETCH_FLOWS];
	uint32_t bytes[BW_PREFETCH_FLOWS];
	uint32_t waiting;
};

static void count_add(struct bw_count *count, uint32_t bytes)
{
	count->packets++;
	count->bytes += bytes;
}

/* Gives @frame an Ethernet header for its cooked one, in @scratch. True if the host sent it. */
static bool uncook(int link, struct bw_frame *frame, struct vec *scratch)
{
	const bool second = link == DLT_LINUX_SLL2;
	const uint32_t cooked = second ? SLL2_HDR_LEN : SLL_HDR_LEN;
	const uint8_t *data = frame->data;
	uint8_t *ethernet;

	if (frame->length < cooked) {
		frame->length = 0;
		return false;
	}
	scratch->count = 0;
	ethernet = vec_extend(scratch, ETH_HLEN + frame->length - cooked, 1);
	memcpy(ethernet + 2 * ETH_ALEN,
	       data + (second ? 0 : offsetof(struct sll_header, sll_protocol)), 2);
	memcpy(ethernet + ETH_HLEN, data + cooked, frame->length - cooked);
	*frame = (struct bw_frame){ ethernet, scratch->count };
	return data[second ? offsetof(struct sll2_header, sll2_pkttype) : 1] == LINUX_SLL_OUTGOING;
}

static void tally_dropped(struct tally *tally, struct bw_flow sender, uint32_t bytes)
{
	bw_flow_unmap_source(&sender);
	talkers_add(&tally->dropped, &sender, 1, bytes);
}

static void tally_verdict(struct tally *tally, const struct bw_flow *flow,
			  struct bw_verdict verdict, uint32_t bytes)
{
	count_add(&tally->outcome[verdict.outcome], bytes);
	if (verdict.list <= BW_LISTS_MAX)
		count_add(&tally->list[verdict.list], bytes);
	if (bw_outcome_drops(verdict.outcome))
		tally_dropped(tally, *flow, bytes);
}

/* Captures that were merged, or taken while the clock was set, can step back. Limits cannot. */
static void move_clock(struct reading *reading, uint64_t time)
{
	const uint64_t elapsed = reading->limiter->clock.start;

	if (time <= reading->latest)
		return;
	if (reading->latest)
		reading->limiter->clock.start =
			(int64_t)(elapsed + MIN(time - reading->latest, ELAPSED_MAX - elapsed));
	reading->latest = time;
}

/* Whether a limit takes the packet, which is then tallied. */
static bool tally_limited(struct reading *reading, struct bw_flow flow, struct bw_verdict verdict,
			  uint32_t bytes)
{
	struct tally *tally = reading->tally;
	uint32_t counter;

	if (bw_outcome_drops(verdict.outcome))
		return false;
	bw_flow_unmap_source(&flow);
	counter = limiter_apply(reading->limiter, reading->filter, &flow, bytes);
	if (!bw_limit_prevails(counter, verdict))
		return false;
	count_add(&tally->of_counter[counter], bytes);
	count_add(bw_limit_drops(counter) ? &tally->limited : &tally->outcome[BW_COUNTED], bytes);
	if (bw_limit_drops(counter))
		tally_dropped(tally, flow, bytes);
	return true;
}

/* As at the egress hook, it counts only if a list holds its destination. */
static void take_sent_frame(struct reading *reading, struct played_frame *played, uint32_t missing)
{
	struct bw_frame *frame = &played->frame;
	struct bw_flow flow = { .flags = 0 };
	struct bw_verdict verdict;

	if (bw_parse_thorough(frame, true, &flow) != BW_PARSE_IP)
		return;
	verdict = played_hook_judge(played, flow);
	if (!verdict.list)
		return;
	count_add(&reading->tally->all, frame->length + missing);
	tally_verdict(reading->tally, &flow, verdict, frame->length + missing);
}

static void judge_waiting(struct reading *reading)
{
	const struct bw_view *lists = &reading->filter->slot[BW_SLOT_LISTS];
	struct tally *tally = reading->tally;

	bw_prefetch_flows(lists, reading->flow, reading->waiting);
	for (uint32_t i = 0; i < reading->waiting; i++) {
		const struct bw_flow *flow = &reading->flow[i];

		tally_verdict(tally, flow, filter_lookup(reading->filter, flow), reading->bytes[i]);
	}
	reading->waiting = 0;
}

static bool lacks_ports(const struct bw_flow *flow)
{
	return !(flow->flags & (BW_FLOW_PORTS | BW_FLOW_REPLY)) &&
	       (flow->protocol == BW_TCP || flow->protocol == BW_UDP ||
		flow->protocol == BW_PROTOCOL_UNKNOWN);
}

/* @missing bytes of the packet are not in the capture. */
static void take_frame(struct reading *reading, struct played_frame *played, uint32_t missing)
{
	struct bw_frame *frame = &played->frame;
	struct bw_flow *flow = &reading->flow[reading->waiting];
	struct tally *tally = reading->tally;
	const uint32_t bytes = frame->length + missing;
	enum bw_parse parsed = BW_PARSE_IP;

	*flow = (struct bw_flow){ .flags = 0 };
	if (!bw_parse_quick(frame, played->ethernet, flow))
		parsed = bw_parse_thorough(frame, played->ethernet, flow);
	reading->snapped += missing && (parsed == BW_PARSE_CUT_OFF || lacks_ports(flow));
	count_add(&tally->all, bytes);
	if (parsed != BW_PARSE_IP) {
		count_add(parsed == BW_PARSE_NOT_IP ? &tally->not_ip : &tally->cut_off, bytes);
		return;
	}
	if (reading->limiter || played_hook_is_needed(flow)) {
		const struct bw_verdict verdict = played_hook_judge(played, *flow);

		if (reading->limiter)
			move_clock(reading, played->time);
		if (!tally_limited(reading, *flow, verdict, bytes))
			tally_verdict(tally, flow, verdict, bytes);
		return;
	}
	reading->bytes[reading->waiting++] = bytes;
	if (reading->waiting == BW_PREFETCH_FLOWS)
		judge_waiting(reading);
}

static int read_packets(struct reading *reading, pcap_t *capture, const char *path)
{
	const int link = pcap_datalink(capture);
	const bool cooked = link == DLT_LINUX_SLL || link == DLT_LINUX_SLL2;
	const bool bare = link == DLT_RAW || link == DLT_IPV4 || link == DLT_IPV6;
	AUTO_VEC struct vec scratch = { 0 };
	struct played_frame played = { .ethernet = !bare };
	struct pcap_pkthdr *header;
	const uint8_t *data;
	int result;

	if (link != DLT_EN10MB && !cooked && !bare)
		return error_fail(
			&terminal,
			"%s: its link type is %s; `replay` reads Ethernet, raw IP and Linux cooked captures",
			path, pcap_datalink_val_to_description_or_dlt(link));
	while ((result = pcap_next_ex(capture, &header, &data)) == 1) {
		/* libpcap passes on a length that is less than what was captured. */
		const uint32_t missing = MAX(header->len, header->caplen) - header->caplen;

		played.frame = (struct bw_frame){ data, header->caplen };
		played.time = (uint64_t)header->ts.tv_sec * BW_SECOND +
			      (uint64_t)header->ts.tv_usec * 1000;
		played.sent = cooked && uncook(link, &played.frame, &scratch);
		if (played.sent)
			take_sent_frame(reading, &played, missing);
		else
			take_frame(reading, &played, missing);
	}
	judge_waiting(reading);
	if (result == PCAP_ERROR)
		return error_fail(&terminal, "%s: after %llu packets: %s", path,
				  reading->tally->all.packets, pcap_geterr(capture));
	return 0;
}

int capture_replay(const char *path, const struct bw_filter *filter, struct limiter *limiter,
		   struct tally *tally)
{
	struct reading reading = { .filter = filter, .limiter = limiter, .tally = tally };
	char problem[PCAP_ERRBUF_SIZE];
	pcap_t *capture = pcap_open_offline(path, problem);
	int result;

	if (!capture)
		return error_fail(&terminal, "cannot read the capture %s: %s", path, problem);
	/* libpcap calls fread() twice for each packet. */
	__fsetlocking(pcap_file(capture), FSETLOCKING_BYCALLER);
	played_hook_open(filter);
	result = read_packets(&reading, capture, path);
	played_hook_close();
	if (reading.snapped)
		say("%s: the snap length cut the headers of %" PRIu64
		    " packet%s, which XDP may judge differently; capture with `tcpdump -s 0`",
		    path, reading.snapped, plural(reading.snapped));
	pcap_close(capture);
	return result;
}
