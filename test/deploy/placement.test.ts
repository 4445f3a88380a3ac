import { describe, expect, it } from 'vitest';
import { planCustody, type GroupFacts } from '../../src/deploy/plan/custody.js';
import { edited, NODE_CLASS, target } from './fixtures.js';

const group = (name: string, cluster = 'demo') => ({
  name,
  id: `pg-${name}`,
  state: 'available',
  strategy: 'partition',
  partitionCount: 2,
  cluster,
  nodeClass: 'default',
});
const wanting = { placementGroups: [{ name: 'new', nodeClass: 'default', strategy: 'cluster' as const }] };

function planned(facts: Partial<GroupFacts>) {
  const usual = { target: target([], wanting), inState: ['old'], inEc2: [group('old')], hadProvisioner: false };
  const { retained, imported, released } = planCustody({ ...usual, occupied: new Set(), classes: [], ...facts });
  return { retained: Object.keys(retained), imported, released };
}

describe('an unwanted placement group', () => {
  it('goes once it is empty and no live class selects it', () => {
    expect(planned({}).retained).toEqual([]);
    expect(planned({ occupied: new Set(['old']) }).retained).toEqual(['old']);
    const selecting = edited(NODE_CLASS, 'spec.placementGroupSelector', { name: 'old' });
    expect(planned({ classes: [selecting] }).retained).toEqual(['old']);
    expect(planned({ target: target([selecting]) }).retained).toEqual(['old']);
  });

  it('stays where the classes cannot be read, and is never made again', () => {
    expect(planned({ classes: undefined }).retained).toEqual(['old']);
    expect(planned({ classes: undefined, inEc2: [] }).retained).toEqual([]);
  });
});

describe('a hand-over', () => {
  const inEc2 = [group('old'), group('new'), group('foreign', 'other')];

  it('to the provisioner keeps every group in the plan, and then lets go of it', () => {
    const on = target([], { ...wanting, releases: ['provisioner', 'resources'] });
    expect(planned({ target: on, inEc2, inState: ['old', 'new'] })).toEqual({
      retained: ['old', 'new'],
      imported: [],
      released: ['old', 'new'],
    });
    expect(planned({ target: on, inEc2, inState: [], hadProvisioner: true })).toEqual({
      retained: [],
      imported: [],
      released: [],
    });
  });

  it("from the provisioner imports all of this cluster's groups, and otherwise only a wanted one", () => {
    expect(planned({ inEc2, inState: [], hadProvisioner: true })).toEqual({
      retained: ['old'],
      imported: ['old', 'new'],
      released: [],
    });
    expect(planned({ inEc2, inState: [] })).toEqual({ retained: [], imported: ['new'], released: [] });
  });
});
