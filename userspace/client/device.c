// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Mapping the filter through /dev/bloomwall. */
#include <errno.h>
#include <sys/ioctl.h>

#include "client/handle.h"

static int show(struct bloomwall *handle, enum bloomwall_region region, size_t bytes)
{
	return bw_window_show(&handle->window[region], handle->device, BLOOMWALL_OFFSET(region),
			      bytes);
}

static int watch(struct bloomwall *handle, enum bloomwall_region region, struct bw_watch *out)
{
	const int err = show(handle, region, BW_PAGE_BYTES);

	if (err)
		return err;
	*out = bw_watch_start(&handle->window[region]);
	return out->seen & 1 ? -EAGAIN : 0;
}

int bw_device_map(struct bloomwall *handle, struct bw_mapped *mapped)
{
	struct bloomwall_info info = { 0 };
	int err;

	/* The old images count against BLOOMWALL_MAPPED_MAX, so let go of them all first. */
	for (int slot = 0; slot < BW_SLOTS; slot++)
		bw_window_blank(&handle->window[slot]);
	err = watch(handle, BLOOMWALL_REGION_BINDING, &mapped->binds);
	if (!err)
		err = watch(handle, BLOOMWALL_REGION_STATE, &mapped->swaps);
	if (err)
		return err;
	if (ioctl(handle->device, BLOOMWALL_IOC_INFO, &info))
		return -errno;
	if (info.layout != BW_IMAGE_VERSION)
		return -EPROTO;
	for (int slot = 0; !err && slot < BW_SLOTS; slot++) {
		if (info.bytes[slot])
			err = show(handle, slot, info.bytes[slot]);
	}
	return err;
}
