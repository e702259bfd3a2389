/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bytes of a frame: an XDP buffer or an skb in BPF, and plain memory in userspace. */
#pragma once

#include "filter/platform.h"

#include <bpf/bpf_endian.h>

/*
 * Each kind of frame has:
 *
 *   bw_frame_quick_length()  its length, if bw_frame_reaches() the end of its packet
 *   bw_frame_direct()        bytes at a small offset, if they lie in the linear area
 *   bw_frame_copy()          bytes from anywhere
 */
#ifdef BW_TC
#include <linux/pkt_cls.h>

#define bw_frame __sk_buff
#define BW_FRAME_SECTION BW_TC_SECTION
#define BW_FRAME_CAN_LEAVE true
#define BW_FRAME_PASS TC_ACT_UNSPEC /* on to the next filter */
#define BW_FRAME_DROP TC_ACT_SHOT
#define bw_frame_interface(frame) ((frame)->ifindex)
#define bw_frame_length(frame) ((frame)->len)
#define bw_frame_quick_length(frame) ((frame)->len)
#define bw_frame_copy(frame, offset, to, length) (!bpf_skb_load_bytes(frame, offset, to, length))
#elif defined(__bpf__)
#define bw_frame xdp_md
#define BW_FRAME_SECTION BW_XDP_SECTION
#define BW_FRAME_CAN_LEAVE false
#define BW_FRAME_PASS XDP_PASS
#define BW_FRAME_DROP XDP_DROP
#define bw_frame_interface(frame) ((frame)->ingress_ifindex)
#define bw_frame_length(frame) bpf_xdp_get_buff_len(frame)
#define bw_frame_copy(frame, offset, to, length) (!bpf_xdp_load_bytes(frame, offset, to, length))

BW_INLINE __u64 bw_frame_quick_length(const struct bw_frame *frame)
{
	__u64 length = (const char *)(long)frame->data_end - (const char *)(long)frame->data;

	BW_OPAQUE(length);
	return length;
}
#endif

#ifdef __bpf__
BW_INLINE const void *bw_frame_direct(const struct bw_frame *frame, __u64 offset, __u32 length)
{
	const char *bytes = (const char *)(long)frame->data + offset;

	BW_OPAQUE(bytes);
	__builtin_assume(bytes);
	return bytes + length > (const char *)(long)frame->data_end ? NULL : bytes;
}
#else
struct bw_frame {
	const __u8 *data;
	__u32 length;
};

BW_INLINE __u32 bw_frame_quick_length(const struct bw_frame *frame)
{
	return frame->length;
}

BW_INLINE const void *bw_frame_direct(const struct bw_frame *frame, __u64 offset, __u32 length)
{
	return offset + length <= frame->length ? frame->data + offset : NULL;
}

BW_INLINE bool bw_frame_copy(struct bw_frame *frame, __u32 offset, void *to, __u32 length)
{
	const void *bytes = bw_frame_direct(frame, offset, length);

	if (bytes)
		memcpy(to, bytes, length);
	return bytes;
}
#endif

BW_INLINE bool bw_frame_reaches(const struct bw_frame *frame, __u64 end)
{
	return end <= bw_frame_quick_length(frame);
}

/* libbpf's byte swaps know nothing of sparse's types. */
#ifdef __CHECKER__
#define BW_FORCE __attribute__((force))
#else
#define BW_FORCE
#endif

#define BW_HEADER_BYTES_MAX 40

/* Bytes @start up to @end of a frame of @length bytes, which need no further check to be read. */
struct bw_frame_window {
	const char *bytes;
	__u32 start;
	__u32 end;
	__u64 length;
};

/*
 * The parser is compiled for two passes. The quick one makes no call: it reads in place, from
 * @window or else the linear area, and gives up on anything unusual. The thorough one copies each
 * header to @copy and takes any frame.
 */
struct bw_reader {
	struct bw_frame *frame;
	void *copy; /* BW_HEADER_BYTES_MAX bytes */
	struct bw_frame_window window;
	bool quick;
};

/* Whether the quick pass knows that the frame is @end bytes long, or longer. */
BW_INLINE bool bw_reader_reaches(const struct bw_reader *reader, __u64 end)
{
	return reader->window.end ? end <= reader->window.length :
				    bw_frame_reaches(reader->frame, end);
}

/* The result is good until the next read. */
BW_INLINE const void *bw_read(const struct bw_reader *reader, __u32 offset, __u32 length)
{
	const struct bw_frame_window *window = &reader->window;

	if (window->end) {
		if (offset + length > window->end || offset + length > window->length)
			return NULL;
		return window->bytes + (offset - window->start);
	}
	if (reader->quick)
		return bw_frame_direct(reader->frame, offset, length);
	return bw_frame_copy(reader->frame, offset, reader->copy, length) ? reader->copy : NULL;
}

/*
 * Network-order fields, at any alignment. BPF loads them whole, as it does everywhere in a packet;
 * memcpy() would load them byte by byte there.
 */
BW_INLINE __u16 bw_get16(const void *header, __u32 offset)
{
	__be16 value;

#ifdef __bpf__
	value = *(const __be16 *)((const char *)header + offset);
#else
	memcpy(&value, (const char *)header + offset, sizeof(value));
#endif
	return bpf_ntohs((BW_FORCE __u16)value);
}

BW_INLINE __u32 bw_get32(const void *header, __u32 offset)
{
	__be32 value;

#ifdef __bpf__
	value = *(const __be32 *)((const char *)header + offset);
#else
	memcpy(&value, (const char *)header + offset, sizeof(value));
#endif
	return bpf_ntohl((BW_FORCE __u32)value);
}

BW_INLINE __u8 bw_get8(const void *header, __u32 offset)
{
	return ((const __u8 *)header)[offset];
}

enum bw_parse {
	BW_PARSE_IP,
	BW_PARSE_NOT_IP,
	BW_PARSE_CUT_OFF, /* no whole, valid IP header, or the quick pass gave up */
};
