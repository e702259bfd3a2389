// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "binding.h"

#define WATCH_GAP (HZ / 4)

static DEFINE_MUTEX(bind_lock); /* serialises changes to the next two */
static struct bw_maps __rcu *bound;
static u64 *binds;

static void watch(struct work_struct *work);
static DECLARE_DELAYED_WORK(watcher, watch);
static DECLARE_WAIT_QUEUE_HEAD(pollers);

const struct bw_maps *bw_bound_begin(struct bw_slots *slots) __acquires(RCU)
{
	for (;;) {
		const struct bw_maps *maps;
		struct bpf_prog *unknown;

		rcu_read_lock();
		maps = rcu_dereference(bound);
		unknown = bw_maps_slots(maps, slots);
		if (!unknown)
			return maps;
		rcu_read_unlock();
		bw_maps_learn(unknown);
	}
}

int bw_slots_filter(const struct bw_slots *slots, struct bw_filter *filter)
{
	*filter = (struct bw_filter){};
	for (int slot = 0; slot < BW_SLOTS; slot++)
		filter->slot[slot] = bw_map_view(slots->map[slot]);
	return bw_filter_is_loaded(filter) ? 0 : -ENODATA;
}

void *bw_binding_page(void)
{
	return binds;
}

u64 bw_binding_stamp(void)
{
	u64 stamp = READ_ONCE(*binds) << 32;
	struct bw_slots slots;

	bw_bound_begin(&slots);
	stamp |= bw_map_id(slots.map[BW_SLOT_LISTS]);
	rcu_read_unlock();
	return stamp;
}

/* A loader wakes the pollers itself. This covers one that was killed after its swap. */
static void watch(struct work_struct *work)
{
	static u64 announced;
	const u64 stamp = bw_binding_stamp();

	if (stamp != announced)
		wake_up_interruptible_all(&pollers);
	announced = stamp;
	if (wq_has_sleeper(&pollers))
		schedule_delayed_work(&watcher, WATCH_GAP);
}

void bw_binding_poll_wait(struct file *file, poll_table *table)
{
	poll_wait(file, &pollers, table);
	schedule_delayed_work(&watcher, WATCH_GAP);
}

static void discard(struct bw_maps *maps)
{
	if (maps)
		bw_maps_put(maps);
	kfree(maps);
}

static struct bw_maps *bound_locked(void)
{
	return rcu_dereference_protected(bound, lockdep_is_held(&bind_lock));
}

static u32 instance_of(const struct bw_maps *maps)
{
	return maps ? bw_map_id(maps->state) : 0;
}

static void replace(struct bw_maps *fresh)
{
	struct bw_maps *old = bound_locked();

	WRITE_ONCE(*binds, *binds + 1);
	rcu_assign_pointer(bound, fresh);
	/* A reader that sees the even count must be given the new instance's maps. */
	smp_store_release(binds, *binds + 1);
	if (old)
		synchronize_rcu();
	discard(old);
}

/* Takes over the references in @maps. */
static int install(struct bw_maps *maps, bool take_over)
{
	struct bw_maps *fresh = kmemdup(maps, sizeof(*maps), GFP_KERNEL);
	const struct bw_maps *old;
	int err = 0;

	if (!fresh) {
		bw_maps_put(maps);
		return -ENOMEM;
	}
	mutex_lock(&bind_lock);
	old = bound_locked();
	if (old && !take_over && instance_of(old) != instance_of(fresh))
		err = -EBUSY;
	if (err || (old && !memcmp(old, fresh, sizeof(*old))))
		discard(fresh);
	else
		replace(fresh);
	mutex_unlock(&bind_lock);
	wake_up_interruptible_all(&pollers);
	return err;
}

int bw_bind(const struct bloomwall_bind __user *user)
{
	struct bloomwall_bind bind;
	struct bw_maps maps;

	if (!capable(CAP_NET_ADMIN))
		return -EPERM;
	if (copy_from_user(&bind, user, sizeof(bind)))
		return -EFAULT;
	if (bind.flags & ~BLOOMWALL_BIND_TAKE_OVER)
		return -EINVAL;
	return bw_maps_get(&maps, bind.program) ?:
		       install(&maps, bind.flags & BLOOMWALL_BIND_TAKE_OVER);
}

void bw_bind_pinned(const char *directory)
{
	char *path = kasprintf(GFP_KERNEL, "%s/" BW_PIN_DEVICE, directory);
	struct bw_maps maps;

	if (path && !bw_maps_get_pinned(&maps, path))
		install(&maps, false);
	kfree(path);
}

int bw_unbind(const u32 __user *user)
{
	int err = -ENOENT;
	u32 instance;

	if (!capable(CAP_NET_ADMIN))
		return -EPERM;
	if (get_user(instance, user))
		return -EFAULT;
	mutex_lock(&bind_lock);
	if (instance && instance == instance_of(bound_locked())) {
		replace(NULL);
		err = 0;
	}
	mutex_unlock(&bind_lock);
	wake_up_interruptible_all(&pollers);
	return err;
}

int bw_binding_init(void)
{
	binds = vmalloc_user(PAGE_SIZE);
	return binds ? 0 : -ENOMEM;
}

void bw_binding_exit(void)
{
	cancel_delayed_work_sync(&watcher);
	discard(rcu_dereference_protected(bound, true));
	vfree(binds);
}
