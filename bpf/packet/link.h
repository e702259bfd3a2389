/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From the start of a frame to its IP header. */
#pragma once

#include <linux/if_ether.h>

#include "frame.h"

#define BW_ETHERTYPE_AT (2 * ETH_ALEN)
#define BW_VLAN_BYTES 4
#define BW_QUICK_TAGS 2
#define BW_TAG_RUN 32
#define BW_PPPOE_BYTES 6
#define BW_PPP_IPV4 0x21
#define BW_PPP_IPV6 0x57

BW_INLINE bool bw_is_vlan(__u16 type)
{
	return type == ETH_P_8021Q || type == ETH_P_8021AD || type == ETH_P_QINQ1;
}

/*
 * The kernel strips any number of VLAN 0 tags, so no limit short of the largest frame will do.
 * Three levels of BW_TAG_RUN pass over 128 KiB of tags, and the verifier walks each level once.
 * Each takes the offset of an EtherType and returns that of a later one.
 */
BW_OUTLINE __u32 bw_skip_tags(struct bw_frame *frame, __u32 at)
{
	__be16 type;

	for (__u32 i = 0; i < BW_TAG_RUN; i++, at += BW_VLAN_BYTES)
		if (!bw_frame_copy(frame, at, &type, sizeof(type)) ||
		    !bw_is_vlan(bw_get16(&type, 0)))
			break;
	return at;
}

BW_OUTLINE __u32 bw_skip_tag_runs(struct bw_frame *frame, __u32 at)
{
	for (__u32 i = 0; i < BW_TAG_RUN; i++) {
		const __u32 from = at;

		at = bw_skip_tags(frame, from);
		if (at - from < BW_TAG_RUN * BW_VLAN_BYTES)
			break;
	}
	return at;
}

BW_OUTLINE __u32 bw_skip_all_tags(struct bw_frame *frame, __u32 at)
{
	for (__u32 i = 0; i < BW_TAG_RUN; i++) {
		const __u32 from = at;

		at = bw_skip_tag_runs(frame, from);
		if (at - from < BW_TAG_RUN * BW_TAG_RUN * BW_VLAN_BYTES)
			break;
	}
	return at;
}

/* Each of the following moves @offset past its headers, and returns the next EtherType or -1. */

BW_INLINE int bw_parse_pppoe(const struct bw_reader *reader, __u32 *offset)
{
	const void *header = bw_read(reader, *offset + BW_PPPOE_BYTES, 2);
	__u16 protocol;

	if (!header)
		return -1;
	protocol = bw_get16(header, 0);
	*offset += BW_PPPOE_BYTES + 2;
	/* PPP may compress its protocol field to one odd byte. */
	if (protocol & 0x100) {
		protocol >>= 8;
		*offset -= 1;
	}
	if (protocol == BW_PPP_IPV4)
		return ETH_P_IP;
	return protocol == BW_PPP_IPV6 ? ETH_P_IPV6 : ETH_P_PPP_SES;
}

/* @offset starts at an EtherType. For the thorough pass, that is the one behind all tags. */
BW_INLINE int bw_parse_ethernet(const struct bw_reader *reader, __u32 *offset)
{
	__u32 at = *offset;
	__u16 type;

	for (__u32 tags = 0;; tags++, at += BW_VLAN_BYTES) {
		const void *header = bw_read(reader, at, sizeof(type));

		if (!header)
			return -1;
		type = bw_get16(header, 0);
		if (BW_LIKELY(type == ETH_P_IP) || !bw_is_vlan(type))
			break;
		if (tags == (reader->quick ? BW_QUICK_TAGS : 0))
			return -1;
	}
	*offset = at + sizeof(type);
	if (!reader->quick && type == ETH_P_PPP_SES)
		return bw_parse_pppoe(reader, offset);
	return type;
}

/* The EtherType of an IP header that nothing announces, as on tun or WireGuard, or -1. */
BW_INLINE int bw_parse_bare(const struct bw_reader *reader, __u32 offset)
{
	const void *header = bw_read(reader, offset, 1);

	if (!header)
		return -1;
	if (bw_get8(header, 0) >> 4 == 4)
		return ETH_P_IP;
	return bw_get8(header, 0) >> 4 == 6 ? ETH_P_IPV6 : 0;
}
