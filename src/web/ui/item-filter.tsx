// The search box and the tag and metadata pickers that every list of items, outputs or results has.
import { X } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import { useSetParams, useView } from '../api/hooks.ts';
import { Button } from './button.tsx';
import { SearchField, Select } from './form.tsx';
import { formatCount } from './format.ts';

const OFFERED = 200;
const METADATA = 'metadata.';

const ItemValues = graphql(`
  query ItemValues($id: ID!, $version: Int, $field: ItemValueField!, $key: String, $search: String, $first: Int!) {
    node(id: $id) {
      __typename
      ... on Experiment { itemValues(field: $field, key: $key, search: $search, first: $first) { nodes { value count } } }
      ... on Dataset {
        version(number: $version) {
          itemValues(field: $field, key: $key, search: $search, first: $first) { nodes { value count } }
        }
      }
    }
  }
`);

/** An experiment, or a version of a dataset. */
interface Owner {
  id: string;
  version?: number;
}

type Asked = { field: SchemaType<'ItemValueField'>; key?: string; search?: string };

function useValues(owner: Owner, asked: Asked): { value: string; label: string }[] {
  const node = useView(ItemValues, { ...owner, ...asked, first: OFFERED }).data?.node;
  const holder = node?.__typename === 'Dataset' ? node.version : node?.__typename === 'Experiment' ? node : null;
  return (holder?.itemValues.nodes ?? []).map(({ value, count }) => ({
    value,
    label: `${value} (${formatCount(count)})`,
  }));
}

export interface ItemFilter {
  search?: string;
  tag?: string;
  metadata?: Record<string, string>;
}

/** The filter in the query string, as in `?search=refund&tag=hard&metadata.topic=billing`. */
export function useItemFilter(): ItemFilter {
  const [params] = useSearchParams();
  const fields = [...params].flatMap(([name, value]) =>
    name.startsWith(METADATA) ? [[name.slice(METADATA.length), value]] : [],
  );
  return {
    search: params.get('search') ?? undefined,
    tag: params.get('tag') ?? undefined,
    metadata: fields.length > 0 ? Object.fromEntries(fields) : undefined,
  };
}

export const isFiltered = ({ search, tag, metadata }: ItemFilter): boolean => Boolean(search || tag || metadata);

function ValuePicker({ owner, field, onPick }: { owner: Owner; field: string; onPick(value: string): void }) {
  const [search, setSearch] = useState('');
  const values = useValues(owner, { field: 'METADATA', key: field, search });
  return (
    <>
      {(search || values.length === OFFERED) && (
        <SearchField label="Search values" value={search} onChange={setSearch} />
      )}
      <Select inline label="Value" value="" onChange={onPick} options={[{ value: '', label: 'Choose' }, ...values]} />
    </>
  );
}

export function ItemFilterFields({ label, ...owner }: Owner & { label: string }) {
  const { search = '', tag = '', metadata = {} } = useItemFilter();
  const setParams = useSetParams();
  const [field, setField] = useState('');
  const tags = useValues(owner, { field: 'TAG' });
  const fields = useValues(owner, { field: 'METADATA_KEY' }).map(({ value }) => value);
  // A shared link may name a tag that is not offered.
  const unlisted = tag && !tags.some(({ value }) => value === tag) ? [tag] : [];
  function pick(value: string): void {
    setParams({ [METADATA + field]: value });
    setField('');
  }
  return (
    <>
      <SearchField label={label} value={search} onChange={(text) => setParams({ search: text })} />
      {tags.length + unlisted.length > 0 && (
        <Select
          inline
          label="Tag"
          value={tag}
          onChange={(value) => setParams({ tag: value })}
          options={[{ value: '', label: 'Any' }, ...unlisted, ...tags]}
        />
      )}
      {fields.length > 0 && (
        <Select
          inline
          label="Metadata"
          value={field}
          onChange={setField}
          options={[{ value: '', label: 'Choose' }, ...fields]}
        />
      )}
      {field && <ValuePicker key={field} owner={owner} field={field} onPick={pick} />}
      {Object.entries(metadata).map(([name, value]) => (
        <Button key={name} icon={X} title="Remove this filter" onClick={() => setParams({ [METADATA + name]: null })}>
          {name}: {value}
        </Button>
      ))}
    </>
  );
}
