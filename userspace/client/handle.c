// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Opening a handle, and keeping its mappings current. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/file.h"
#include "client/handle.h"
#include "filter/uses.h"

#define RETRY_GAP (BW_SECOND / 100)

static const __u64 constant;
static const struct bw_mapped unwatched = {
	.swaps = { &constant, 0 },
	.binds = { &constant, 0 },
	.shape = &bw_shape_general,
};

/* Guards every handle's windows and changes to it. fork() waits for it, so no child finds it held.
 */
static pthread_mutex_t remap_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_remaps(void)
{
	pthread_mutex_lock(&remap_lock);
}

static void unlock_remaps(void)
{
	pthread_mutex_unlock(&remap_lock);
}

static void __attribute__((constructor)) guard_forks(void)
{
	pthread_atfork(lock_remaps, unlock_remaps, unlock_remaps);
}

static void distrust(struct bloomwall *handle)
{
	__atomic_store_n(&handle->version, handle->version | 1, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void trust(struct bloomwall *handle)
{
	__atomic_store_n(&handle->version, handle->version + 1, __ATOMIC_RELEASE);
}

/* Word by word, since readers do not wait. */
static void share(struct bloomwall *handle, const struct bw_mapped *mapped)
{
	for (size_t i = 0; i < sizeof(*mapped) / sizeof(long); i++)
		__atomic_store_n((long *)&handle->mapped + i, ((const long *)mapped)[i],
				 __ATOMIC_RELAXED);
}

static bool is_current(const struct bloomwall *handle)
{
	return !(handle->version & 1) && bw_watch_holds(handle->mapped.swaps) &&
	       bw_watch_holds(handle->mapped.binds);
}

/* It stays right until the next swap: a table of bans that gains a kind is published again. */
static const struct bw_client_shape *shape_for(const struct bw_filter *filter)
{
	const struct bw_header *lists = bw_view_header(&filter->slot[BW_SLOT_LISTS]);
	const __u32 features =
		(bw_filter_features(filter) | bw_text_features(filter)) & ~BW_FEATURE_LIMITS;

	if (!BW_LEAN_CAN_RUN || features & ~bw_shape_addresses.features)
		return &bw_shape_general;
	if (features == bw_shape_approximate.features && !lists->approx.scattered &&
	    !lists->overruled[BW_IPV4].count && !lists->overruled[BW_IPV6].count)
		return &bw_shape_approximate;
	return features & ~bw_shape_hosts.features ? &bw_shape_addresses : &bw_shape_hosts;
}

/* After a success the images are current, though during a swap only for the caller. */
static int remap(struct bloomwall *handle)
{
	struct bw_mapped mapped = unwatched;
	int err;

	if (is_current(handle))
		return 0;
	distrust(handle);
	err = handle->directory ? bw_pins_map(handle, &mapped) : bw_device_map(handle, &mapped);
	for (int slot = 0; slot < BW_SLOTS; slot++)
		mapped.filter.slot[slot] = handle->window[slot].view;
	if (!err && !bw_filter_is_loaded(&mapped.filter))
		err = -ENODATA;
	/* Without privilege, these mappings are the only ones it will get, and a trial may end. */
	if (err == -EACCES && handle->directory)
		return err;
	if (err) {
		for (int region = 0; region < BLOOMWALL_REGIONS; region++)
			bw_window_blank(&handle->window[region]);
		return err;
	}
	mapped.shape = shape_for(&mapped.filter);
	share(handle, &mapped);
	if (!((mapped.swaps.seen | mapped.binds.seen) & 1))
		trust(handle);
	return 0;
}

/* The ioctl is always right, so nobody waits for the lock or cares why a mapping failed. */
static void remap_device(struct bloomwall *handle)
{
	if (bw_now() < BW_ACQUIRE(handle->retry_at) || pthread_mutex_trylock(&remap_lock))
		return;
	if (remap(handle))
		__atomic_store_n(&handle->retry_at, bw_now() + RETRY_GAP, __ATOMIC_RELEASE);
	unlock_remaps();
}

int bw_ask_after_remap(struct bloomwall *handle, const struct bw_question *question, void *context)
{
	int err, cancel;

	if (handle->device >= 0) {
		remap_device(handle);
		return question->of_device(handle->device, context);
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	lock_remaps();
	err = remap(handle);
	if (!err)
		err = question->of_filter(&handle->mapped.filter, context);
	unlock_remaps();
	pthread_setcancelstate(cancel, NULL);
	return err;
}

static int from_device(struct bloomwall *handle, const char *path)
{
	handle->device = open(path, O_RDONLY | O_CLOEXEC);
	if (handle->device < 0)
		return -errno;
	remap_device(handle);
	return 0;
}

static int from_pins(struct bloomwall *handle, const char *path)
{
	int err;

	handle->directory = strdup(path);
	err = handle->directory ? remap(handle) : -ENOMEM;
	return err == -ENODATA ? 0 : err;
}

static int from_file(struct bloomwall *handle, const char *path)
{
	const int err = bw_file_read(path, &handle->file);

	handle->mapped.filter.slot[BW_SLOT_LISTS] = handle->file;
	handle->mapped.shape = shape_for(&handle->mapped.filter);
	trust(handle);
	return err;
}

static int open_handle(struct bloomwall **out, int (*from)(struct bloomwall *, const char *),
		       const char *path)
{
	struct bloomwall *handle = malloc(sizeof(*handle));
	int err;

	if (!handle)
		return -ENOMEM;
	*handle = (struct bloomwall){ .version = 1, .mapped = unwatched, .device = -1 };
	err = from(handle, path);
	if (err)
		bloomwall_close(handle);
	else
		*out = handle;
	return err;
}

int bloomwall_open_device(struct bloomwall **handle)
{
	return open_handle(handle, from_device, BLOOMWALL_DEVICE);
}

int bloomwall_open_pins(struct bloomwall **handle, const char *directory)
{
	return open_handle(handle, from_pins, directory ? directory : BW_PIN_DIR);
}

int bloomwall_open_file(struct bloomwall **handle, const char *path)
{
	return open_handle(handle, from_file, path);
}

void bloomwall_close(struct bloomwall *handle)
{
	if (!handle)
		return;
	for (int region = 0; region < BLOOMWALL_REGIONS; region++)
		bw_window_free(&handle->window[region]);
	if (handle->device >= 0)
		close(handle->device);
	bw_file_free(&handle->file);
	free(handle->directory);
	free(handle);
}

int bloomwall_poll_fd(const struct bloomwall *handle)
{
	return handle->device < 0 ? -EOPNOTSUPP : handle->device;
}
