// The report's script. The page can be read without it.
import { startFilter } from './filter.ts';
import { startNavigation } from './navigation.ts';
import { startReview } from './review.tsx';

document.documentElement.classList.add('js');
startFilter();
startReview();
startNavigation();
