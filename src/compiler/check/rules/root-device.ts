import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { AMI_TRAITS } from '../../../karpenter/ami.js';
import { diskFamily, namedImages } from '../images.js';
import { toSilence, type Rule } from '../rule.js';
import { isUsers } from '../sites.js';
import { deviceOf, isSmall, rootDevice } from '../volumes.js';

export const codes = {
  wrongRootDevice: {
    name: 'wrong-root-device',
    severity: 'warning',
    summary: "A volume that is meant for the pods is on a device that the class's image does not use.",
  },
} as const satisfies Record<string, Code>;

/** The two names under which EC2's images have their root. */
const ROOT_NAMES = ['/dev/xvda', '/dev/sda1'];

/** Signs that user data puts a further disk to use. */
const MOUNTS = /mount|mkfs|mdadm|lvcreate|fstab|disk_setup|fs_setup|Initialize-Disk|bootstrap-(container|command)/i;

/** Images of other distributions are run with Amazon Linux's user data, and have a root of their own. */
const OTHER_LINUX = /ubuntu|rhel|red.?hat|centos|rocky|alma|debian|suse|flatcar/i;

export const rootDeviceRule: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const { family, isAws } = diskFamily(spec);
    const { storageDevice } = AMI_TRAITS[family];
    const mappings = spec.blockDeviceMappings ?? [];
    if (storageDevice === undefined || mappings.length === 0) return;
    const storage = mappings.find((each) => deviceOf(each) === storageDevice);
    const hasStorage = storage !== undefined;
    // Without an image of AWS's to go by, a class that maps both devices may know better. A small root has its own rule.
    if (hasStorage && (!isAws || isSmall(storage.ebs?.volumeSize))) return;
    const index = mappings.findIndex((each) => {
      const device = deviceOf(each);
      if (device === undefined || device === storageDevice || device === rootDevice(family)) return false;
      return each.rootVolume === true || (!hasStorage && (ROOT_NAMES.includes(device) || mappings.length === 1));
    });
    const mapping = mappings[index];
    if (!mapping || MOUNTS.test(spec.userData ?? '')) return;
    if (!isAws && namedImages(spec).some(({ text }) => OTHER_LINUX.test(text))) return;
    const site = nodeClass.locate(['spec', 'blockDeviceMappings', index, 'deviceName']);
    if (!isUsers(site)) return;
    const use = family === 'Bottlerocket' ? 'keeps images and pods on' : 'boots from';
    const counted = mapping.rootVolume ? " Karpenter still counts it as the pods' storage." : '';
    const isPlausible = !mapping.rootVolume && !ROOT_NAMES.includes(deviceOf(mapping) ?? '');
    const rename = hasStorage ? `Give ${storageDevice} the size and rootVolume` : `Set deviceName to ${storageDevice}`;
    report(codes.wrongRootDevice, {
      ...site,
      // Karpenter's guide runs Ubuntu as AL2 with /dev/sda1.
      severity: isPlausible || (!isAws && family === 'AL2') ? 'note' : 'warning',
      message: `${family} ${use} ${storageDevice}, so ${mapping.deviceName} is a further disk that nothing mounts.${counted}`,
      fix: isAws ? `${rename}.` : `${rename}. If your image has its root here, ${toSilence(codes.wrongRootDevice)}`,
    });
  },
};
