/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of requests: the flows that went out to a listed address, and whose replies may come
 * in. Only the egress hook writes its buckets, and it outlasts reloads.
 *
 * A flow is lost only if its bucket has BW_REQUEST_WAYS others that sent more recently. With 65,000
 * flows a bucket holds four on average, and that happens to one flow in two million.
 */
#pragma once

#include "filter/state.h"

#define BW_PIN_REQUESTS BW_PIN_PREFIX "sent"

/*
 * Each kind of flow has buckets of its own. What a count-only list holds does come in, and so could
 * otherwise make a server push the other flows out with its answers.
 */
enum bw_request_kind {
	BW_REQUEST_INBOUND,
	BW_REQUEST_COUNTED,
	BW_REQUEST_EXEMPT, /* an exempt client's, as NAT has translated it */
};

#define BW_REQUEST_SECONDS 180
/* As long as RFC 5382 asks a NAT to keep a silent connection. */
#define BW_REQUEST_TCP_SECONDS 7440

#define BW_REQUEST_WAYS 16
#define BW_REQUEST_BUCKETS 16384     /* for BW_REQUEST_INBOUND */
#define BW_REQUEST_SIDE_BUCKETS 2048 /* for each other kind */
#define BW_REQUEST_ALL_BUCKETS (BW_REQUEST_BUCKETS + 2 * BW_REQUEST_SIDE_BUCKETS)

/* A way has this many bits of its flow's hash, the check, below the second at which it last sent.
 */
#define BW_REQUEST_CHECK_BITS 36

#define BW_TICKETS 16384

struct bw_requests {
	__u64 secret[10]; /* odd */
	__u64 translated; /* 1 once a flow has been noted without its address: see replies.h */
	__u64 reserved[5];
	/* A Bloom filter of each bucket's flows. A flood reads only these, which stay in cache. */
	__u32 summary[BW_REQUEST_ALL_BUCKETS];
	__u64 way[BW_REQUEST_ALL_BUCKETS][BW_REQUEST_WAYS];
	/* For each way of BW_REQUEST_EXEMPT, the zones that exempt its client. */
	__u32 zones[BW_REQUEST_SIDE_BUCKETS][BW_REQUEST_WAYS];
	__u64 ticket[BW_TICKETS]; /* see tickets.h */
};
